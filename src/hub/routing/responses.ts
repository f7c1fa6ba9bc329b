import { HUMAN } from '../../model/agent.js';
import { PRIORITIES } from '../../model/priority.js';
import { isFinished, type Task } from '../../model/task.js';
import { AWAITED, PERSON_KEY, type TaskRecord, toTask } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import type { Waiters } from '../delivery/waiters.js';
import type { AgentEntry, Cause } from '../state/agent-entry.js';
import type { Registry } from '../state/registry.js';
import { agentSender, owner, type Sender, system } from '../state/sender.js';
import type { TaskLifecycle } from '../state/task-lifecycle.js';
import type { Outgoing, Router } from './router.js';

const RETURN_MS = 5000;

interface Uses {
  store: Store;
  registry: Registry;
  lifecycle: TaskLifecycle;
  waiters: Waiters;
  router: Router;
}

/** Tells a sending agent how its message ended: the answer if it asked for one, and any failure. */
export class Responses {
  readonly #uses: Uses;
  readonly #startedAt = Date.now();

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  /** Sends what is due for a task's message. The answers to one broadcast wait for each other, and go as one. */
  settle(task: TaskRecord): void {
    const { registry, waiters, store, lifecycle, router } = this.#uses;
    const asker = registry.byKey(task.senderKey);
    if (!asker || task.kind !== 'message' || waiters.isWaiting(asker, task.messageSeq)) return;
    // Its sender was waiting when the last hub died, and is most likely on its way back.
    const graceLeft =
      task.respond === AWAITED && task.queuedAt < this.#startedAt ? this.#startedAt + RETURN_MS - Date.now() : 0;
    if (graceLeft > 0) {
      setTimeout(
        () => this.#uses.store.writeLater(() => this.settle(store.tasks.byId(task.id) ?? task)),
        graceLeft,
      ).unref();
      return;
    }
    const together = task.respond > 0 && task.type === null;
    if (together && store.tasks.owing(task.messageSeq).some((key) => this.#canAnswer(key))) return;

    const due = (together ? store.tasks.ofMessage(task.messageSeq) : [task]).filter(
      (one) =>
        isFinished(one.state) &&
        !one.answered &&
        (one.state === 'completed' ? one.respond : !one.quiet && !asker.traits.executes),
    );
    const [first] = due;
    if (!first) return;
    for (const one of due) lifecycle.markAnswered(one);
    const tasks = due.map(toTask);
    const answered = tasks.some(({ state }) => state === 'completed');
    // The person's answer starts the count of hops afresh.
    const byPerson = first.agentKey === PERSON_KEY || registry.byKey(first.agentKey)?.isPerson;
    const cause = { ...first, hop: byPerson ? -1 : first.hop };
    router.post(due.length === 1 && answered ? this.#answerer(first, cause) : system(cause), [asker], {
      kind: answered ? 'response' : 'notice',
      // An answer to a critical message does not interrupt in its turn.
      priority: PRIORITIES[Math.max(first.rank, 1)],
      content:
        tasks.length === 1 ? outcome(toTask(first)) : tasks.map((one) => `## ${one.to}\n${outcome(one)}`).join('\n\n'),
      ...asReport(toTask(first)),
    });
  }

  /** Neither callers nor the answers that others gave need wait for an agent that has stopped. */
  stopWaitingFor(agent: AgentEntry): void {
    this.#uses.waiters.stopped(agent);
    // An agent whose node is away keeps the tasks that it has begun.
    for (const place of ['mailbox', 'agent'] as const)
      for (const task of this.#uses.store.tasks.at(place, agent.key)) if (task.respond) this.settle(task);
  }

  #canAnswer(key: number): boolean {
    return key === PERSON_KEY || (this.#uses.registry.byKey(key)?.status ?? 'stopped') !== 'stopped';
  }

  #answerer(task: TaskRecord, cause: Cause): Sender {
    const agent = this.#uses.registry.byKey(task.agentKey);
    if (agent) return agentSender(agent, cause);
    return task.recipient === HUMAN ? { ...owner(), cause } : system(cause);
  }
}

function outcome({ state, reply, error, warnings, verification, to, id }: Task): string {
  const verdict = verification ? `\n\n(Checked by Synapse: ${verification.verdict}.)` : '';
  if (state === 'completed' && reply === null && warnings.some(({ code }) => code === 'SHARED_TURN'))
    return `(The reply of ${to} is withheld, since someone else added to its turn.)${verdict}`;
  if (state === 'completed') return (reply || `(${to} finished and said nothing.)`) + verdict;
  return `Your message to ${to} (task ${id}) ended as ${state}. ${error?.code}: ${error?.message}`;
}

function asReport(task: Task): Partial<Outgoing> {
  const correlationId = task.correlationId ?? task.messageId;
  if (task.type !== 'TASK_ASSIGNMENT') return { correlationId };
  return task.state === 'completed'
    ? { correlationId, type: 'RESULT_REPORT', payload: task.result ?? task.reply }
    : { correlationId, type: 'ERROR_REPORT', payload: task.result ?? task.error };
}
