import { HUMAN } from '../../model/agent.js';
import type { TaskChecks } from '../../model/verification.js';
import { fromJson } from '../../store/database.js';
import { CRITICAL, isCalledOff, type TaskRecord, toTask } from '../../store/records.js';
import { checkInstructions } from '../../verify/task-check.js';
import type { Hub } from '../hub.js';
import type { Cause, Member } from '../state/agent-entry.js';
import { isRemote } from '../state/remote-origin.js';
import { refusal } from './admission.js';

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
      if (!task || this.#mayBeCalledOff(task)) return;
      if (!ready) {
        this.#hub.cancellations.makeRoom(member, task);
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

  /** After a reconnection, once the agent's reports are replayed: what it does not have never reached it. */
  reconcile(member: Member, open: string[]): void {
    const { tasks } = this.#hub.store;
    member.open.clear();
    member.asking.clear();
    for (const task of open.flatMap((id) => tasks.byId(id) ?? [])) {
      member.open.set(task.id, causeOf(task));
      if (task.question !== null && member.traits.takesInput) member.asking.add(task.id);
      if (member.asking.has(task.id)) this.#repeatAnswer(member, task);
      if (isCalledOff(task)) this.#hub.cancellations.interrupt(member, task.id);
    }
    for (const id of open) if (!member.open.has(id)) this.#hub.cancellations.interrupt(member, id);
    for (const task of tasks.at('agent', member.key))
      if (!member.open.has(task.id)) this.#hub.retries.takeBack(member, task);
    member.urgent = member.steering = member.queued > 0;
  }

  #mayBeCalledOff({ authority }: TaskRecord): boolean {
    return this.#hub.nodes?.caughtUp === false && isRemote(authority);
  }

  /** The answer to its question may have come while the agent was away. */
  #repeatAnswer({ link }: Member, { id, seq }: TaskRecord): void {
    const { store } = this.#hub;
    const last = store.notes.of(seq).findLast((note) => !('artifact' in note));
    if (last && 'answer' in last) store.afterCommit(() => link?.tell('input', { taskId: id, text: last.answer }));
  }

  /** One note at a time goes into a running turn. */
  #steer(member: Member): void {
    if (!member.traits.steers || member.state.status !== 'busy' || member.note !== null) return;
    const note = this.#hub.store.tasks.nextSteering(member.key);
    member.steering = note !== undefined;
    if (!note || this.#mayBeCalledOff(note)) return;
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

  #folded(member: Member): TaskRecord[] {
    return member.traits.foldsUpdates ? this.#hub.store.tasks.at('folded', member.key) : [];
  }
}

function causeOf({ id, threadId, hop, origin, kind }: TaskRecord): Cause {
  return { id, threadId, hop, origin, kind };
}

function withInstructions(member: Member, { content, checks }: TaskRecord): string {
  const instructions = checks && !member.traits.executes ? checkInstructions(fromJson<TaskChecks>(checks) ?? {}) : '';
  return instructions ? `${content}\n\n${instructions}` : content;
}
