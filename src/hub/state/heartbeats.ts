import type { Store } from '../../store/store.js';
import { afterAwake } from '../../system/awake.js';
import type { AgentEntry } from './agent-entry.js';
import type { Registry } from './registry.js';

interface Uses {
  store: Store;
  registry: Registry;
  onMissed(agent: AgentEntry): void;
}

/** An agent that has sent a heartbeat counts as gone when the next one is late, until it is heard again. */
export class Heartbeats {
  readonly #uses: Uses;
  readonly #waits = new Map<AgentEntry, () => void>();

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  /** With a null `ttl` no further heartbeat is expected. */
  hear(agent: AgentEntry, ttl: number | null): void {
    this.forget(agent);
    this.#uses.registry.markDirty(agent);
    if (ttl === null) return;
    const miss = (): unknown => this.#waits.get(agent) === cancel && this.#miss(agent);
    const cancel = afterAwake(ttl, () => this.#uses.store.writeLater(miss));
    this.#waits.set(agent, cancel);
  }

  forget(agent: AgentEntry): void {
    this.#waits.get(agent)?.();
    this.#waits.delete(agent);
    agent.silent = false;
  }

  #miss(agent: AgentEntry): void {
    agent.silent = true;
    this.#uses.onMissed(agent);
  }
}
