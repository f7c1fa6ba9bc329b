import type { Hub } from '../../hub/hub.js';
import type { AgentEntry } from '../../hub/state/agent-entry.js';
import { EVERYONE, HUMAN, nameKey } from '../../model/agent.js';
import { covers } from '../../model/targets.js';
import type { Exposure } from '../../settings/nats.js';
import { publicKeyOf } from '../../verify/receipt.js';
import type { Outbox } from '../nats/outbox.js';
import type { Presence } from '../nats/presence.js';
import type { Listing } from '../node-messages.js';

// A busy agent changes its status at every task, and every node tells every other.
const REST_MS = { least: 250, perNode: 50 };

interface Entry {
  agent: AgentEntry;
  listing: Listing;
  text: string;
}

type HubParts = Pick<Hub, 'home' | 'registry' | 'store'>;

interface Uses {
  outbox: Outbox;
  presence: Presence;
}

/** Which of this hub's agents each node may see and reach, and telling it of them. */
export class Exposed {
  readonly #hub: HubParts;
  readonly #uses: Uses;
  readonly #exposures: Exposure[];
  /** What each node was last told, by the agent's key. */
  readonly #told = new Map<string, Map<number, string>>();
  #changed = false;
  #resting: NodeJS.Timeout | undefined;

  constructor(hub: HubParts, uses: Uses, exposures: Exposure[]) {
    this.#hub = hub;
    this.#uses = uses;
    this.#exposures = exposures;
  }

  /** `all` does not stand for the person. */
  to(node: string, who: AgentEntry | typeof HUMAN): boolean {
    const names = (target: string): boolean =>
      who === HUMAN
        ? nameKey(target) === HUMAN
        : EVERYONE.includes(nameKey(target)) || covers(target, who, who.traits.project);
    return this.#exposures.some(({ target, to }) => (to ?? node) === node && names(target));
  }

  changed(): void {
    this.#changed = true;
  }

  /** Tells a node of all its agents anew. */
  introduce(node: string): void {
    this.#told.delete(node);
    this.#tell(node, this.#listings());
  }

  load(): void {
    this.#told.clear();
  }

  beforeCommit(): void {
    if (!this.#changed || this.#resting || this.#exposures.length === 0) return;
    this.#changed = false;
    const listings = this.#listings();
    const nodes = this.#uses.presence.heard();
    for (const node of nodes) this.#tell(node, listings);
    const rest = Math.max(REST_MS.least, REST_MS.perNode * nodes.length);
    this.#resting = setTimeout(() => {
      this.#resting = undefined;
      if (this.#changed) this.#hub.store.writeLater(() => {});
    }, rest).unref();
  }

  #listings(): Entry[] {
    return this.#hub.registry.all().map((agent) => {
      const { key, id, name, status, waitingFor, load } = agent;
      const { profile, unit, groups, capabilities, executes, takesInput = false } = agent.traits;
      const traits = { profile, unit, groups, capabilities, executes, takesInput };
      const listing = { key, id, name, status, waitingFor, load, ...traits };
      return { agent, listing, text: JSON.stringify(listing) };
    });
  }

  #tell(node: string, listings: Entry[]): void {
    const before = this.#told.get(node);
    const shown = listings.filter(({ agent }) => this.to(node, agent));
    const now = new Map(shown.map(({ agent, text }) => [agent.key, text]));
    this.#told.set(node, now);
    const changed = shown.flatMap(({ listing, text }) => (before?.get(listing.key) === text ? [] : listing));
    const { outbox } = this.#uses;
    const gone = before && [...before.keys()].filter((key) => !now.has(key));
    if (!gone) outbox.post(node, { kind: 'agents', changed, gone: null, publicKey: publicKeyOf(this.#hub.home) });
    else if (changed.length + gone.length > 0) outbox.post(node, { kind: 'agents', changed, gone });
  }
}
