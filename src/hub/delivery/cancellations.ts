import { HUMAN } from '../../model/agent.js';
import { SynapseError } from '../../model/errors.js';
import { isFinished, taskError } from '../../model/task.js';
import { CRITICAL, hasTimedOut, type TaskRecord } from '../../store/records.js';
import type { Hub } from '../hub.js';
import type { Member } from '../state/agent-entry.js';
import { isOwner, type Sender } from '../state/sender.js';

/** Calls tasks off, and interrupts their turns. */
export class Cancellations {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  cancel(sender: Sender, task: TaskRecord): void {
    const own = task.authority === sender.authority;
    if (!isOwner(sender) && !own)
      throw new SynapseError('FORBIDDEN', 'An agent can cancel only the tasks that it sent.');
    const member = this.#hub.registry.byKey(task.agentKey);
    if (member?.remote && (!isFinished(task.state) || hasTimedOut(task))) this.#hub.nodes?.callOff(task);
    // The turn of a task that timed out may have outlasted its interrupt.
    else if (member?.open.has(task.id) && task.state !== 'canceled') this.interrupt(member, task.id);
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
    for (const task of (['mailbox', 'folded', 'agent', 'checking'] as const).flatMap((place) =>
      this.#hub.store.tasks.at(place, member.key),
    )) {
      if (member.remote) this.#hub.nodes?.callOff(task);
      this.#hub.ledger.finish(this.#hub.ledger.get(task.id), 'canceled', { error });
    }
  }

  /** For a critical message that is next in the mailbox. */
  makeRoom(member: Member, next: TaskRecord): void {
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
}
