import type { Hub } from '../../hub/hub.js';
import type { Member } from '../../hub/state/agent-entry.js';
import { HUMAN } from '../../model/agent.js';
import { type NodeStatus, qualify } from '../../model/nodes.js';
import type { AgentTraits } from '../../protocol/rpc.js';
import type { NodeRecord } from '../../store/nodes.js';
import { PERSON_KEY } from '../../store/records.js';
import type { Federation } from '../federation.js';
import type { Letter, Listing } from '../node-messages.js';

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

/** The other nodes and their agents. Each agent is a member of the registry here, so that it is a target like any. */
export class Directory {
  readonly #hub: Hub;
  readonly #federation: Federation;
  readonly #nodes = new Map<string, NodeRecord & { members: Map<number, Member> }>();
  /** The last word of each, which holds again when its node is back. */
  readonly #listings = new WeakMap<Member, Listing>();

  constructor(hub: Hub, federation: Federation) {
    this.#hub = hub;
    this.#federation = federation;
  }

  load(): void {
    this.#nodes.clear();
    for (const node of this.#hub.store.nodes.all()) this.#nodes.set(node.name, { ...node, members: new Map() });
    for (const member of this.#hub.registry.remote())
      if (member.remote) this.#nodes.get(member.remote.node)?.members.set(member.remote.key, member);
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
    const heard = this.#federation.presence.heard();
    return [...this.#nodes.values()].map(({ name, members }) => ({
      name,
      online: heard.includes(name),
      agents: [...members.values()].filter(({ remote }) => remote?.listed).length,
    }));
  }

  /** Says whether the node is new, or another hub than the one that had its name. */
  meet(node: string, instance: string): boolean {
    if (this.#nodes.get(node)?.instance === instance) return false;
    for (const member of this.#members(node)) {
      this.#federation.mirrors.abandon(member);
      this.#hub.registry.remove(member);
    }
    this.#hub.store.nodes.meet(node, instance);
    this.#nodes.set(node, { name: node, instance, publicKey: null, members: new Map() });
    this.#save(node, THE_PERSON);
    return true;
  }

  take(node: string, { changed, gone, publicKey }: Letter<'agents'>): void {
    const record = this.#nodes.get(node);
    if (record && publicKey && record.publicKey !== publicKey) {
      record.publicKey = publicKey;
      this.#hub.store.nodes.saveKey(node, publicKey);
    }
    const keys = new Set(changed.map(({ key }) => key));
    const keyOfId = new Map(changed.map(({ id, key }) => [qualify(node, id), key]));
    for (const [key, member] of record?.members ?? []) {
      const displaced = (keyOfId.get(member.id) ?? key) !== key;
      if (!member.isPerson && (displaced || (gone ? gone.includes(key) : !keys.has(key)))) this.#unlist(member);
    }
    for (const listing of changed)
      if (listing.id !== HUMAN && keyOfId.get(qualify(node, listing.id)) === listing.key) this.#save(node, listing);
  }

  /** The node has come or gone. */
  refresh(node: string): void {
    for (const member of this.#members(node)) this.#show(member);
  }

  /** Without those that the person has removed. */
  #members(node: string): Member[] {
    return [...(this.#nodes.get(node)?.members.values() ?? [])].filter(({ key }) => this.#hub.registry.byKey(key));
  }

  #save(node: string, listing: Listing): void {
    const { registry } = this.#hub;
    const members = this.#nodes.get(node)?.members;
    const [id, name, traits] = [qualify(node, listing.id), qualify(node, listing.name), traitsOf(node, listing)];
    let member = registry.byKey(members?.get(listing.key)?.key ?? null);
    if (!member) {
      const unrun = { named: true, port: 0, relaunch: null, run: null, running: false, lastReport: 0, pause: null };
      member = registry.save({ key: null, id, name, traits, ...unrun });
      members?.set(listing.key, member);
    } else if (member.id !== id || JSON.stringify(member.traits) !== JSON.stringify(traits)) {
      registry.update(member, { id, name, traits });
    }
    this.#listings.set(member, listing);
    this.#show(member);
  }

  #show(member: Member): void {
    const { registry, answers } = this.#hub;
    const node = member.remote?.node ?? '';
    const listing = member.isPerson ? THE_PERSON : this.#listings.get(member);
    const there = this.#federation.presence.has(node);
    if (there && !listing) return;
    const { status = 'stopped', waitingFor = `its node, ${node}, to come back` } = (there && listing) || {};
    member.state = { status: status === 'stopped' ? 'starting' : status, hold: waitingFor, pid: null, relaunch: null };
    member.othersLoad = Math.max((listing?.load ?? 0) - member.queued - member.open.size, 0);
    this.#hub.touch(member);
    if (member.record.running === (status !== 'stopped')) return;
    registry.update(member, { running: status !== 'stopped' });
    if (status === 'stopped') answers.stopWaitingFor(member);
  }

  /** One that still owes an answer stays, out of sight. */
  #unlist(member: Member): void {
    const { registry, feed } = this.#hub;
    const { remote, traits } = member;
    if (!remote || !registry.byKey(member.key)) return;
    if (member.queued + member.open.size === 0) {
      registry.remove(member);
      this.#nodes.get(remote.node)?.members.delete(remote.key);
    } else if (remote.listed) {
      feed.record('agent.removed', null, { agent: member.view() });
      const id = qualify(remote.node, ` ${remote.key}`);
      registry.update(member, { id, traits: { ...traits, remote: { ...remote, listed: false } } });
    }
  }
}

/** Its own hub judges what it accepts and reads its replies, so nothing here does. */
function traitsOf(node: string, listing: Listing): AgentTraits {
  const { key, name, profile, unit, groups, capabilities, takesInput, executes } = listing;
  return {
    profile,
    unit,
    groups,
    capabilities,
    takesInput,
    accept: null,
    executes: false,
    cwd: '',
    project: null,
    concurrency: 1,
    source: 'prose',
    foldsUpdates: false,
    routing: { enabled: false, anywhere: false, ignore_patterns: [] },
    detection: { enabled: false, additional_patterns: [] },
    hostPid: null,
    socket: null,
    remote: { node, key, name, executes, listed: key !== PERSON_KEY },
  };
}
