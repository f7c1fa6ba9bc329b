import type { Hub } from '../../hub/hub.js';
import type { AgentEntry } from '../../hub/state/agent-entry.js';
import { HUMAN } from '../../model/agent.js';
import { type NodeStatus, qualify } from '../../model/nodes.js';
import type { AgentTraits } from '../../protocol/rpc.js';
import { traitsWith } from '../../protocol/traits.js';
import type { NodeRecord } from '../../store/nodes.js';
import { PERSON_KEY } from '../../store/records.js';
import type { Presence } from '../nats/presence.js';
import type { Listing, NodeMessage } from '../node-messages.js';
import type { OutboundTasks } from './outbound-tasks.js';

const THE_PERSON: Listing = {
  key: PERSON_KEY,
  id: HUMAN,
  name: HUMAN,
  profile: HUMAN,
  unit: null,
  groups: [],
  capabilities: [],
  takesInput: false,
  executes: false,
  status: 'idle',
  waitingFor: null,
  load: 0,
};

type HubParts = Pick<Hub, 'eventLog' | 'registry' | 'responses' | 'sessions' | 'store'>;

interface Uses {
  presence: Presence;
  outbound: OutboundTasks;
}

/** The other nodes and their agents. Each agent is an entry of the registry here, so that it is a target like any. */
export class Directory {
  readonly #hub: HubParts;
  readonly #uses: Uses;
  readonly #nodes = new Map<string, NodeRecord & { agents: Map<number, AgentEntry> }>();
  /** The last word of each, which holds again when its node is back. */
  readonly #listings = new WeakMap<AgentEntry, Listing>();

  constructor(hub: HubParts, uses: Uses) {
    this.#hub = hub;
    this.#uses = uses;
  }

  load(): void {
    this.#nodes.clear();
    for (const node of this.#hub.store.nodes.all()) this.#nodes.set(node.name, { ...node, agents: new Map() });
    for (const agent of this.#hub.registry.remote())
      if (agent.remote) this.#nodes.get(agent.remote.node)?.agents.set(agent.remote.key, agent);
  }

  names(): string[] {
    return [...this.#nodes.keys()];
  }

  instanceOf(node: string): string | undefined {
    return this.#nodes.get(node)?.instance;
  }

  publicKey(node: string): string | null {
    return this.#nodes.get(node)?.publicKey ?? null;
  }

  status(): NodeStatus['nodes'] {
    const heard = this.#uses.presence.heard();
    return [...this.#nodes.values()].map(({ name, agents }) => ({
      name,
      online: heard.includes(name),
      agents: [...agents.values()].filter(({ remote }) => remote?.listed).length,
    }));
  }

  /** Says whether the node is new, or another hub than the one that had its name. */
  meet(node: string, instance: string): boolean {
    if (this.#nodes.get(node)?.instance === instance) return false;
    for (const agent of this.#agents(node)) {
      this.#uses.outbound.abandon(agent);
      this.#hub.sessions.remove(agent);
    }
    this.#hub.store.nodes.meet(node, instance);
    this.#nodes.set(node, { name: node, instance, publicKey: null, agents: new Map() });
    this.#save(node, THE_PERSON);
    return true;
  }

  take(node: string, { changed, gone, publicKey }: NodeMessage<'agents'>): void {
    const record = this.#nodes.get(node);
    if (record && publicKey && record.publicKey !== publicKey) {
      record.publicKey = publicKey;
      this.#hub.store.nodes.saveKey(node, publicKey);
    }
    const keys = new Set(changed.map(({ key }) => key));
    const keyOfId = new Map(changed.map(({ id, key }) => [qualify(node, id), key]));
    for (const [key, agent] of record?.agents ?? []) {
      const displaced = (keyOfId.get(agent.id) ?? key) !== key;
      if (!agent.isPerson && (displaced || (gone ? gone.includes(key) : !keys.has(key)))) this.#unlist(agent);
    }
    for (const listing of changed)
      if (listing.id !== HUMAN && keyOfId.get(qualify(node, listing.id)) === listing.key) this.#save(node, listing);
  }

  /** The node has come or gone. */
  refresh(node: string): void {
    for (const agent of this.#agents(node)) this.#show(agent);
  }

  /** Without those that the person has removed. */
  #agents(node: string): AgentEntry[] {
    return [...(this.#nodes.get(node)?.agents.values() ?? [])].filter(({ key }) => this.#hub.registry.byKey(key));
  }

  #save(node: string, listing: Listing): void {
    const { registry } = this.#hub;
    const agents = this.#nodes.get(node)?.agents;
    const [id, name, traits] = [qualify(node, listing.id), qualify(node, listing.name), traitsOf(node, listing)];
    let agent = registry.byKey(agents?.get(listing.key)?.key ?? null);
    if (!agent) {
      const unrun = { named: true, port: 0, relaunch: null, run: null, running: false, lastReport: 0, pause: null };
      agent = registry.save({ key: null, id, name, traits, ...unrun });
      agents?.set(listing.key, agent);
    } else if (agent.id !== id || JSON.stringify(agent.traits) !== JSON.stringify(traits)) {
      registry.update(agent, { id, name, traits });
    }
    this.#listings.set(agent, listing);
    this.#show(agent);
  }

  #show(agent: AgentEntry): void {
    const { registry, responses } = this.#hub;
    const node = agent.remote?.node ?? '';
    const listing = agent.isPerson ? THE_PERSON : this.#listings.get(agent);
    const there = this.#uses.presence.has(node);
    if (there && !listing) return;
    const { status = 'stopped', waitingFor = `its node, ${node}, to come back` } = (there && listing) || {};
    agent.state = { status: status === 'stopped' ? 'starting' : status, hold: waitingFor, pid: null, relaunch: null };
    agent.othersLoad = Math.max((listing?.load ?? 0) - agent.queued - agent.open.size, 0);
    this.#hub.registry.markDirty(agent);
    if (agent.record.running === (status !== 'stopped')) return;
    registry.update(agent, { running: status !== 'stopped' });
    if (status === 'stopped') responses.stopWaitingFor(agent);
  }

  /** One that still owes an answer stays, out of sight. */
  #unlist(agent: AgentEntry): void {
    const { registry, eventLog } = this.#hub;
    const { remote, traits } = agent;
    if (!remote || !registry.byKey(agent.key)) return;
    if (agent.queued + agent.open.size === 0) {
      this.#hub.sessions.remove(agent);
      this.#nodes.get(remote.node)?.agents.delete(remote.key);
    } else if (remote.listed) {
      eventLog.record('agent.removed', null, { agent: agent.view() });
      const id = qualify(remote.node, ` ${remote.key}`);
      registry.update(agent, { id, traits: { ...traits, remote: { ...remote, listed: false } } });
    }
  }
}

/** Its own hub judges what it accepts and reads its replies, so nothing here does. */
function traitsOf(node: string, listing: Listing): AgentTraits {
  const { key, name, profile, unit, groups, capabilities, takesInput, executes } = listing;
  return traitsWith({
    profile,
    unit,
    groups,
    capabilities,
    takesInput,
    detection: { enabled: false, additional_patterns: [] },
    remote: { node, key, name, executes, listed: key !== PERSON_KEY },
  });
}
