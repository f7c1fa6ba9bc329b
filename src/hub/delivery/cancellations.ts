import { HUMAN } from '../../model/agent.js';
import { SynapseError } from '../../model/errors.js';
import { isFinished, taskError } from '../../model/task.js';
import { CRITICAL, hasTimedOut, type TaskRecord } from '../../store/records.js';
import type { Hub } from '../hub.js';
import type { AgentEntry } from '../state/agent-entry.js';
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
    const agent = this.#hub.registry.byKey(task.agentKey);
    if (agent?.remote && (!isFinished(task.state) || hasTimedOut(task))) this.#hub.nodes?.cancel(task);
    // The turn of a task that timed out may have outlasted its interrupt.
    else if (agent?.open.has(task.id) && task.state !== 'canceled') this.interrupt(agent, task.id);
    else if (isFinished(task.state))
      throw new SynapseError('CONFLICT', `Task ${task.id} has already ended as ${task.state}.`);
    this.#hub.lifecycle.finish(task, 'canceled', {
      error: taskError('CANCELED', `Canceled by ${sender.name}.`),
      known: own,
    });
  }

  /** Cancels all that waits for an agent that is being removed. */
  empty(agent: AgentEntry): void {
    const error = taskError('CANCELED', `${agent.name} was removed.`);
    for (const task of (['mailbox', 'folded', 'agent', 'checking'] as const).flatMap((place) =>
      this.#hub.store.tasks.at(place, agent.key),
    )) {
      if (agent.remote) this.#hub.nodes?.cancel(task);
      this.#hub.lifecycle.finish(this.#hub.lifecycle.get(task.id), 'canceled', { error });
    }
  }

  /** For a critical message that is next in the mailbox. */
  makeRoom(agent: AgentEntry, next: TaskRecord): void {
    // Interrupting at a dialog would answer it. This comes round again when the dialog has gone.
    if (next.rank === CRITICAL && agent.status !== 'busy') return;
    agent.urgent = false;
    if (next.rank !== CRITICAL) return;
    const { lifecycle, store } = this.#hub;
    const victim = [...agent.open.keys()].find((id) => id !== agent.note);
    if (victim === undefined) {
      if (next.authority === HUMAN) this.interrupt(agent, null);
      return;
    }
    this.interrupt(agent, victim);
    const task = store.tasks.byId(victim);
    const error = taskError('CANCELED', `Interrupted by a critical message from ${next.sender}.`);
    if (task) lifecycle.finish(task, 'canceled', { error });
  }

  interrupt({ link }: AgentEntry, taskId: string | null): void {
    this.#hub.store.afterCommit(() => link?.tell('interrupt', { taskId }));
  }
}
