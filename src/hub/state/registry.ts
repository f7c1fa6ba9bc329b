import { HUMAN, nameKey } from '../../model/agent.js';
import { SynapseError } from '../../model/errors.js';
import { qualify } from '../../model/nodes.js';
import { resolveAgent, type Viewpoint } from '../../model/targets.js';
import type { Registration } from '../../protocol/rpc.js';
import type { AgentRecord } from '../../store/agents.js';
import type { Store } from '../../store/store.js';
import { sha256 } from '../../system/home.js';
import { AgentEntry } from './agent-entry.js';
import type { EventLog } from './event-log.js';
import type { Nodes } from './nodes.js';
import type { Scrubber } from './scrubber.js';
import { type Sender, viewpoint } from './sender.js';
import { reaches } from './visibility.js';

interface Uses {
  store: Store;
  scrubber: Scrubber;
  eventLog: EventLog;
  nodes(): Nodes | undefined;
}

/** All agents, running or not, and their names. */
export class Registry {
  readonly #uses: Uses;
  readonly #agents = new Map<number, AgentEntry>();
  /** Those that this hub runs. */
  readonly #local = new Set<AgentEntry>();
  /** The person at each other node, by `<node>/human`. */
  readonly #people = new Map<string, AgentEntry>();
  readonly #dirty = new Set<AgentEntry>();
  readonly #announced = new WeakMap<AgentEntry, string>();

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  load(): void {
    const { tasks } = this.#uses.store;
    const records = this.#uses.store.agents.all().filter(({ traits }) => !traits.remote || this.#uses.nodes());
    const before = new Map(this.#agents);
    for (const index of [this.#agents, this.#local, this.#people, this.#dirty]) index.clear();
    for (const record of records) {
      const agent = before.get(record.key) ?? new AgentEntry(record);
      agent.record = record;
      agent.queued = tasks.countQueued(record.key);
      this.#add(agent);
    }
  }

  /** This hub's own agents. */
  all(): AgentEntry[] {
    return [...this.#local];
  }

  /** Whoever this hub knows of at other nodes, listed or not. */
  remote(): AgentEntry[] {
    return [...this.#agents.values()].filter(({ remote }) => remote);
  }

  people(): AgentEntry[] {
    return [...this.#people.values()];
  }

  personAt(node: string | null): AgentEntry | undefined {
    return node === null ? undefined : this.#people.get(qualify(nameKey(node), HUMAN));
  }

  byKey(key: number | null): AgentEntry | undefined {
    return key === null ? undefined : this.#agents.get(key);
  }

  byAuthority(authority: string): AgentEntry | undefined {
    return this.all().find((agent) => agent.authority === authority);
  }

  byCredential(credential: string): AgentEntry | undefined {
    const run = sha256(credential);
    return this.all().find(({ record }) => record.run === run);
  }

  /** The agents of every node. To the holder of a token, those outside its scope do not exist. */
  visibleTo({ token }: Sender): AgentEntry[] {
    if (token) return this.all().filter((agent) => reaches(token, agent));
    return this.#uses.nodes() ? [...this.#agents.values()].filter(({ remote }) => remote?.listed ?? true) : this.all();
  }

  viewpoint(sender: Sender): Viewpoint<AgentEntry> {
    const view = viewpoint(sender);
    view.node = this.#uses.nodes()?.name;
    return view;
  }

  /** For what only an agent's own hub can do. */
  find(word: string, asker: Sender): AgentEntry {
    const agent = this.findAnywhere(word, asker);
    if (agent.remote) throw runsElsewhere(agent);
    return agent;
  }

  findAnywhere(word: string, asker: Sender): AgentEntry {
    return resolveAgent(word, this.visibleTo(asker), this.viewpoint(asker));
  }

  /** The name that a new run gets, and the stopped agent of that name and project whose mailbox it takes over. */
  claim({ name: wanted, replaces, traits }: Registration): { name: string; heir: AgentEntry | undefined } {
    const chosen = wanted ?? this.all().find(({ id }) => id === replaces)?.name ?? null;
    const near = (agent: AgentEntry): boolean => agent.traits.project === traits.project;
    const called = (name: string): AgentEntry[] => this.all().filter((agent) => nameKey(agent.name) === nameKey(name));
    const holder = (name: string): AgentEntry | undefined =>
      called(name).find((agent) => agent.status !== 'stopped' && (near(agent) || agent.named));

    let name = chosen ?? traits.profile;
    const otherKind = (agent: AgentEntry): boolean => near(agent) && agent.traits.profile !== traits.profile;
    for (let n = 2; chosen === null && (holder(name) || called(name).some(otherKind)); n++)
      name = `${traits.profile}-${n}`;
    const taken = holder(name);
    if (taken) {
      throw new SynapseError(
        'NAME_TAKEN',
        `The name "${name}" is taken by ${taken.id}, running in ${taken.traits.cwd}. Choose another name, or stop it.`,
      );
    }
    return { name, heir: called(name).find(near) };
  }

  /** Stores a record, new or changed, and returns its agent. */
  save(fields: Omit<AgentRecord, 'key'> & { key: number | null }): AgentEntry {
    const record = { ...fields, key: this.#uses.store.agents.save(fields) };
    const agent = this.#agents.get(record.key) ?? new AgentEntry(record);
    if (agent.id !== record.id) this.#uses.store.tasks.forget();
    this.#eraseArguments(agent, record.relaunch);
    agent.record = record;
    this.#add(agent);
    this.markDirty(agent);
    return agent;
  }

  update(agent: AgentEntry, change: Partial<AgentRecord>): void {
    this.save({ ...agent.record, ...change });
  }

  /** Its tasks must have ended: see `AgentSessions.remove`. */
  remove(agent: AgentEntry): void {
    this.#uses.store.agents.remove(agent.key);
    this.#uses.store.tasks.forget();
    this.#eraseArguments(agent, null);
    this.#agents.delete(agent.key);
    if (this.#local.delete(agent)) this.#uses.nodes()?.agentChanged();
    if (agent.remote?.listed !== false) this.#uses.eventLog.record('agent.removed', null, { agent: agent.view() });
  }

  /** Something about this agent has changed. The hub looks at it once, just before the commit. */
  markDirty(agent: AgentEntry): void {
    this.#dirty.add(agent);
  }

  /** Looks at each agent that is marked, and again if looking marks it anew. */
  takeDirty(look: (agent: AgentEntry) => void): void {
    for (const agent of this.#dirty) {
      this.#dirty.delete(agent);
      if (this.byKey(agent.key) === agent) look(agent);
    }
  }

  /** Records an event when the agent's status, or what it waits for, has changed. */
  announce(agent: AgentEntry): void {
    if (agent.remote?.listed === false) return;
    if (!agent.remote) this.#uses.nodes()?.agentChanged();
    const now = `${agent.status} ${agent.waitingFor} ${agent.state.pid} ${agent.prompt?.id}`;
    if (this.#announced.get(agent) === now) return;
    this.#announced.set(agent, now);
    this.#uses.eventLog.record('agent.status', null, { agent: agent.view() });
  }

  /** A program's arguments may hold a secret, so those that no restart will need leave the disk at once. */
  #eraseArguments({ record }: AgentEntry, next: AgentRecord['relaunch']): void {
    if (record.relaunch?.args.some((arg) => !next?.args.includes(arg))) this.#uses.scrubber.scrubSoon();
  }

  #add(agent: AgentEntry): void {
    this.#agents.set(agent.key, agent);
    if (!agent.remote) this.#local.add(agent);
    if (agent.isPerson) this.#people.set(agent.name, agent);
  }
}

export function runsElsewhere({ name, remote }: AgentEntry): SynapseError {
  return new SynapseError(
    'FORBIDDEN',
    `${name} belongs to the node ${remote?.node}. Only its owner there can do this.`,
  );
}
