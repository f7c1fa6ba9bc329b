import { afterAwake } from '../../system/awake.js';
import type { Hub } from '../hub.js';
import type { AgentEntry } from '../state/agent-entry.js';

/** An agent that has sent a heartbeat counts as gone when the next one is late, until it is heard again. */
export class Heartbeats {
  readonly #hub: Hub;
  readonly #waits = new Map<AgentEntry, () => void>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** With a null `ttl` no further heartbeat is expected. */
  hear(agent: AgentEntry, ttl: number | null): void {
    this.forget(agent);
    this.#hub.markDirty(agent);
    if (ttl === null) return;
    const miss = (): unknown => this.#waits.get(agent) === cancel && this.#miss(agent);
    const cancel = afterAwake(ttl, () => this.#hub.later(miss));
    this.#waits.set(agent, cancel);
  }

  forget(agent: AgentEntry): void {
    this.#waits.get(agent)?.();
    this.#waits.delete(agent);
    agent.silent = false;
  }

  #miss(agent: AgentEntry): void {
    agent.silent = true;
    this.#hub.sessions.giveUpOn(agent, `${agent.name} fell silent while it had this task.`);
    this.#hub.responses.stopWaitingFor(agent);
    this.#hub.markDirty(agent);
    this.#hub.log.warn({ agent: agent.id }, 'heartbeat missed');
  }
}
