import { HUMAN } from '../core/agent.js';
import { SynapseError } from '../core/errors.js';
import { isFinished, type TaskError, taskError, taskWarning } from '../core/task.js';
import type { TaskChecks } from '../core/verification.js';
import { fromJson } from '../store/database.js';
import { type TaskRecord, toTask } from '../store/records.js';
import { checkInstructions } from '../verify/task-check.js';
import { refusal } from './admission.js';
import type { Hub } from './hub.js';
import type { Cause, Member } from './member.js';
import { isOwner, type Sender } from './sender.js';

const CRITICAL = 0;
const LONGEST_GUESSED_PAUSE_MS = 600_000;

/** Hands each agent its tasks: by priority, then arrival, and only when it is ready. */
export class Mailboxes {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  arrived(member: Member, task: TaskRecord): void {
    if (task.steer) member.steering = true;
    if (task.rank !== CRITICAL) return;
    member.urgent = true;
    if (task.authority === HUMAN && member.paused) this.#hub.registry.update(member, { pause: null });
  }

  /** Runs just before the commit, so the attempt is on the disk before the first key. */
  advance(member: Member): void {
    const { pause } = member.record;
    if (pause && pause.until > Date.now()) {
      this.#hub.deadlines.wakeBy(pause.until);
      return;
    }
    if (pause) this.#hub.registry.update(member, { pause: null });
    while (member.link && !member.silent && member.queued > 0) {
      const { status, hold } = member.state;
      const ready =
        status === 'idle' && hold === null && member.open.size + member.checking < member.traits.concurrency;
      if (!ready && member.steering) this.#steer(member);
      const task = ready || member.urgent ? this.#hub.store.tasks.nextFor(member.key) : undefined;
      if (!task) return;
      if (!ready) {
        this.#makeRoom(member, task);
        return;
      }
      this.#hand(member, task);
    }
  }

  /** The agent has the message: so it has the updates that travelled with it. */
  confirmed(member: Member, task: TaskRecord): void {
    this.#hub.ledger.confirm(task);
    for (const update of this.#folded(member)) {
      if (update.carrier === task.seq) this.#hub.ledger.finish(update, 'completed');
    }
  }

  /** Takes back a task that was not submitted. Only a failure costs an attempt. */
  takeBack(member: Member, task: TaskRecord, failure?: string): void {
    const { ledger, limits, log, person } = this.#hub;
    if (task.place !== 'agent') return;
    if (task.confirmed) {
      ledger.finish(task, 'failed', {
        error: taskError('OUTCOME_UNKNOWN', `${member.name} took this task, and then lost it.`),
      });
      return;
    }
    if (failure !== undefined) log.error({ task: task.id, agent: member.id, failure }, 'delivery failed');
    if (failure !== undefined && task.attempts - task.failedChecks > limits.retries) {
      const error = taskError('UNDELIVERABLE', `Not delivered in ${task.attempts} attempts: ${failure}`);
      ledger.finish(task, 'failed', { error, dead: true });
      person.alert(task, `A message to ${member.name} is a dead letter: ${failure}`);
      return;
    }
    ledger.change(task, {
      place: 'mailbox',
      steer: 0,
      dueAt: task.deliveredAt ? task.dueAt : task.expiresAt,
      attempts: task.attempts - Number(failure === undefined),
    });
    if (task.rank === CRITICAL) member.urgent = true;
    if (failure === undefined) return;
    ledger.warn(task, taskWarning('DELIVERY_RETRIED', failure));
    // The whole mailbox waits, so that later messages do not overtake this one.
    this.#pause(member, Date.now() + limits.retry_backoff * 2 ** (task.attempts - 1), `a retry (${failure})`);
  }

  /** Pauses the mailbox of an agent that has hit its rate limit. */
  noteOutcome(member: Member, error: TaskError | null): void {
    if (error?.code !== 'RATE_LIMIT') {
      member.rateLimitsInARow = 0;
      return;
    }
    const guess = Math.min(
      this.#hub.limits.rate_limit_pause * 2 ** member.rateLimitsInARow++,
      LONGEST_GUESSED_PAUSE_MS,
    );
    const until = Date.parse(String(error.data.retry_at)) || Date.now() + guess;
    this.#pause(member, until, `its rate limit, until ${new Date(until).toISOString()}`);
  }

  /** After a reconnection, once the agent's reports are replayed: what it does not have never reached it. */
  reconcile(member: Member, open: string[]): void {
    const { tasks } = this.#hub.store;
    member.open.clear();
    member.asking.clear();
    for (const task of open.flatMap((id) => tasks.byId(id) ?? [])) {
      member.open.set(task.id, causeOf(task));
      if (task.question !== null && member.traits.takesInput) member.asking.add(task.id);
      if (task.state === 'canceled') this.interrupt(member, task.id);
    }
    for (const task of tasks.at('agent', member.key)) if (!member.open.has(task.id)) this.takeBack(member, task);
    member.urgent = member.steering = member.queued > 0;
  }

  cancel(sender: Sender, task: TaskRecord): void {
    const own = task.authority === sender.authority;
    if (!isOwner(sender) && !own)
      throw new SynapseError('FORBIDDEN', 'An agent can cancel only the tasks that it sent.');
    const member = this.#hub.registry.byKey(task.agentKey);
    // The turn of a task that timed out may still be running.
    if (member?.open.has(task.id) && task.state !== 'canceled') this.interrupt(member, task.id);
    else if (isFinished(task.state))
      throw new SynapseError('CONFLICT', `Task ${task.id} has already ended as ${task.state}.`);
    this.#hub.ledger.finish(task, 'canceled', {
      error: taskError('CANCELED', `Canceled by ${sender.name}.`),
      known: own,
    });
  }

  /** Cancels all that waits for an agent that is being removed. */
  empty(member: Member): void {
    const error = taskError('CANCELED', `${member.name} was removed.`);
    for (const task of (['mailbox', 'folded', 'checking'] as const).flatMap((place) =>
      this.#hub.store.tasks.at(place, member.key),
    )) {
      this.#hub.ledger.finish(this.#hub.ledger.get(task.id), 'canceled', { error });
    }
  }

  /** One note at a time goes into a running turn. */
  #steer(member: Member): void {
    if (!member.traits.steers || member.state.status !== 'busy' || member.note !== null) return;
    const note = this.#hub.store.tasks.nextSteering(member.key);
    member.steering = note !== undefined;
    if (!note) return;
    const [turnId] = member.open.keys();
    const turn = turnId === undefined ? undefined : this.#hub.store.tasks.byId(turnId);
    if (turn && !turn.confirmed) return;
    // What the turn goes on to send carries the turn's origin. Nobody but the person may borrow another's.
    if (note.authority === HUMAN || note.origin === turn?.origin) this.#hand(member, note, true);
    else this.#hub.ledger.change(note, { steer: 0 });
  }

  #hand(member: Member, task: TaskRecord, steer = false): void {
    const { ledger, store, deadlines } = this.#hub;
    if (deadlines.enforce(task)) return;
    // A new run may have taken over the mailbox with a stricter `accept`.
    const error = refusal(this.#hub, member, task);
    if (error) {
      ledger.finish(task, 'rejected', { error });
      return;
    }
    ledger.change(task, {
      place: 'agent',
      attempts: task.attempts + 1,
      dueAt: task.timeout && (task.deliveredAt ?? Date.now()) + task.timeout,
    });
    member.open.set(task.id, causeOf(task));
    member.noteId = steer ? task.id : null;
    if (!steer) member.urgent = false;
    const updates = task.submit && !steer ? this.#folded(member).filter((update) => !deadlines.enforce(update)) : [];
    for (const update of updates) ledger.change(update, { carrier: task.seq });
    const { link } = member;
    const handover = {
      task: { ...toTask(task), content: task.feedback ?? withInstructions(member, task) },
      steer,
      origin: task.origin,
      kind: task.kind,
      submit: task.submit === 1,
      context: fromJson<{ cwd: string; quote: string }>(task.context),
      updates: updates.map(({ sender, content }) => `${sender}: ${content}`),
    };
    store.afterCommit(() => link?.tell('deliver', handover));
  }

  #makeRoom(member: Member, next: TaskRecord): void {
    // Interrupting at a dialog would answer it. This comes round again when the dialog has gone.
    if (next.rank === CRITICAL && member.status !== 'busy') return;
    member.urgent = false;
    if (next.rank !== CRITICAL) return;
    const { ledger, store } = this.#hub;
    const victim = [...member.open.keys()].find((id) => id !== member.note);
    if (victim === undefined) {
      if (next.authority === HUMAN) this.interrupt(member, null);
      return;
    }
    this.interrupt(member, victim);
    const task = store.tasks.byId(victim);
    const error = taskError('CANCELED', `Interrupted by a critical message from ${next.sender}.`);
    if (task) ledger.finish(task, 'canceled', { error });
  }

  interrupt({ link }: Member, taskId: string | null): void {
    this.#hub.store.afterCommit(() => link?.tell('interrupt', { taskId }));
  }

  #folded(member: Member): TaskRecord[] {
    return member.traits.foldsUpdates ? this.#hub.store.tasks.at('folded', member.key) : [];
  }

  #pause(member: Member, until: number, reason: string): void {
    this.#hub.registry.update(member, { pause: { until, reason } });
  }
}

function causeOf({ id, threadId, hop, origin, kind }: TaskRecord): Cause {
  return { id, threadId, hop, origin, kind };
}

function withInstructions(member: Member, { content, checks }: TaskRecord): string {
  const instructions = checks && !member.traits.executes ? checkInstructions(fromJson<TaskChecks>(checks) ?? {}) : '';
  return instructions ? `${content}\n\n${instructions}` : content;
}
