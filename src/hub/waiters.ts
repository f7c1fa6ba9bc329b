import { HUMAN } from '../core/agent.js';
import { SynapseError } from '../core/errors.js';
import { isFinished } from '../core/task.js';
import type { TaskRecord } from '../store/records.js';
import type { Hub } from './hub.js';
import type { Member } from './member.js';
import type { Recipient } from './router.js';
import { isOwner, type Sender } from './sender.js';

interface Wait {
  sender: Sender;
  /** By id, each as it last stood. */
  tasks: Map<string, TaskRecord>;
  left: number;
  done(): void;
}

/** Callers that wait for tasks to end. */
export class Waiters {
  readonly #hub: Hub;
  readonly #byTask = new Map<string, Set<Wait>>();
  readonly #ofAgents = new Set<Wait>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /**
   * Resolves to the tasks once all have ended. An answer that an agent gets here does not also go to its mailbox;
   * when it gives up waiting, the answer does.
   */
  async wait(sender: Sender, tasks: TaskRecord[], signal: AbortSignal): Promise<TaskRecord[]> {
    const open = tasks.filter(({ state }) => !isFinished(state));
    if (open.length === 0) return tasks;
    const wait: Wait = {
      sender,
      tasks: new Map(tasks.map((task) => [task.id, task])),
      left: open.length,
      done: () => {},
    };
    for (const { id } of open) this.#byTask.set(id, (this.#byTask.get(id) ?? new Set()).add(wait));
    if (sender.member) this.#ofAgents.add(wait);

    await new Promise<void>((resolve) => {
      wait.done = resolve;
      if (signal.aborted) resolve();
      signal.addEventListener('abort', wait.done);
    });
    signal.removeEventListener('abort', wait.done);
    for (const { id } of open) {
      this.#byTask.get(id)?.delete(wait);
      if (this.#byTask.get(id)?.size === 0) this.#byTask.delete(id);
    }
    if (this.#ofAgents.delete(wait)) this.#hub.later(() => this.#account(wait, signal.aborted));
    return [...wait.tasks.values()];
  }

  finished(task: TaskRecord): void {
    this.#hub.store.afterCommit(() => {
      for (const wait of this.#byTask.get(task.id) ?? []) {
        wait.tasks.set(task.id, task);
        if (--wait.left === 0) wait.done();
      }
    });
  }

  isWaiting(member: Member, messageSeq: number): boolean {
    return [...this.#ofAgents].some(
      ({ sender, tasks }) => sender.member === member && tasks.values().next().value?.messageSeq === messageSeq,
    );
  }

  /** Refuses a wait for an agent that, directly or through others, waits for the sender. */
  refuseCycle(sender: Sender, recipients: Recipient[]): void {
    const { member: asker } = sender;
    if (!asker || isOwner(sender)) return;
    const chains = new Map<Member, string[]>();
    for (const recipient of recipients) if (recipient !== HUMAN) chains.set(recipient, [asker.name, recipient.name]);
    for (const [member, chain] of chains) {
      if (member === asker) {
        throw new SynapseError(
          'LOOP_DETECTED',
          `This wait would never end: ${chain.join(' waits for ')}. Put it in your answer, or send it without waiting.`,
        );
      }
      for (const next of this.#awaitedBy(member)) {
        if (!chains.has(next)) chains.set(next, [...chain, next.name]);
      }
    }
  }

  #awaitedBy(member: Member): Member[] {
    return [...this.#ofAgents]
      .filter(({ sender }) => sender.member === member && !isOwner(sender))
      .flatMap(({ tasks }) => [...tasks.values()])
      .flatMap((task) => (isFinished(task.state) ? [] : (this.#hub.registry.byKey(task.agentKey) ?? [])));
  }

  #account({ sender, tasks }: Wait, gaveUp: boolean): void {
    const { store, ledger, answers } = this.#hub;
    const own = [...tasks.keys()]
      .flatMap((id) => store.tasks.byId(id) ?? [])
      .filter(({ senderKey }) => senderKey === sender.member?.key);
    if (!gaveUp) for (const task of own) ledger.change(task, { answered: 1 });
    for (const { id } of own) answers.settle(ledger.get(id));
  }
}
