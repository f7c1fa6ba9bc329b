import { HUMAN, nameKey } from '../../model/agent.js';
import { SynapseError } from '../../model/errors.js';
import { qualify } from '../../model/nodes.js';
import { resolveAgent, type Viewpoint } from '../../model/targets.js';
import type { Registration } from '../../protocol/rpc.js';
import type { AgentRecord } from '../../store/agents.js';
import { sha256 } from '../../system/home.js';
import type { Hub } from '../hub.js';
import { Member } from './agent-entry.js';
import { type Sender, viewpoint } from './sender.js';
import { reaches } from './tokens.js';

/** All agents, running or not, and their names. */
export class Registry {
  readonly #hub: Hub;
  readonly #members = new Map<number, Member>();
  /** Those that this hub runs. */
  readonly #local = new Set<Member>();
  /** The person at each other node, by `<node>/human`. */
  readonly #people = new Map<string, Member>();
  readonly #announced = new WeakMap<Member, string>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  load(): void {
    const { agents, tasks } = this.#hub.store;
    const records = agents.all().filter(({ traits }) => !traits.remote || this.#hub.nodes);
    const before = new Map(this.#members);
    for (const index of [this.#members, this.#local, this.#people]) index.clear();
    for (const record of records) {
      const member = before.get(record.key) ?? new Member(record);
      member.record = record;
      member.queued = tasks.countQueued(record.key);
      this.#add(member);
    }
  }

  /** This hub's own agents. */
  all(): Member[] {
    return [...this.#local];
  }

  /** Whoever this hub knows of at other nodes, listed or not. */
  remote(): Member[] {
    return [...this.#members.values()].filter(({ remote }) => remote);
  }

  people(): Member[] {
    return [...this.#people.values()];
  }

  personAt(node: string | null): Member | undefined {
    return node === null ? undefined : this.#people.get(qualify(nameKey(node), HUMAN));
  }

  byKey(key: number | null): Member | undefined {
    return key === null ? undefined : this.#members.get(key);
  }

  byAuthority(authority: string): Member | undefined {
    return this.all().find((member) => member.authority === authority);
  }

  byCredential(credential: string): Member | undefined {
    const run = sha256(credential);
    return this.all().find(({ record }) => record.run === run);
  }

  /** The agents of every node. To the holder of a token, those outside its scope do not exist. */
  visibleTo({ token }: Sender): Member[] {
    if (token) return this.all().filter((member) => reaches(token, member));
    return this.#hub.nodes ? [...this.#members.values()].filter(({ remote }) => remote?.listed ?? true) : this.all();
  }

  viewpoint(sender: Sender): Viewpoint<Member> {
    const view = viewpoint(sender);
    view.node = this.#hub.nodes?.name;
    return view;
  }

  /** For what only an agent's own hub can do. */
  find(word: string, asker: Sender): Member {
    const member = this.findAnywhere(word, asker);
    if (member.remote) throw runsElsewhere(member);
    return member;
  }

  findAnywhere(word: string, asker: Sender): Member {
    return resolveAgent(word, this.visibleTo(asker), this.viewpoint(asker));
  }

  /** The name that a new run gets, and the stopped agent of that name and project whose mailbox it takes over. */
  claim({ name: wanted, replaces, traits }: Registration): { name: string; heir: Member | undefined } {
    const chosen = wanted ?? this.all().find(({ id }) => id === replaces)?.name ?? null;
    const near = (member: Member): boolean => member.traits.project === traits.project;
    const called = (name: string): Member[] => this.all().filter((member) => nameKey(member.name) === nameKey(name));
    const holder = (name: string): Member | undefined =>
      called(name).find((member) => member.status !== 'stopped' && (near(member) || member.named));

    let name = chosen ?? traits.profile;
    const otherKind = (member: Member): boolean => near(member) && member.traits.profile !== traits.profile;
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
  save(fields: Omit<AgentRecord, 'key'> & { key: number | null }): Member {
    const record = { ...fields, key: this.#hub.store.agents.save(fields) };
    const member = this.#members.get(record.key) ?? new Member(record);
    if (member.id !== record.id) this.#hub.store.tasks.forget();
    this.#eraseArguments(member, record.relaunch);
    member.record = record;
    this.#add(member);
    this.#hub.touch(member);
    return member;
  }

  update(member: Member, change: Partial<AgentRecord>): void {
    this.save({ ...member.record, ...change });
  }

  remove(member: Member): void {
    this.#hub.cancellations.empty(member);
    this.#hub.store.agents.remove(member.key);
    this.#hub.store.tasks.forget();
    this.#eraseArguments(member, null);
    this.#members.delete(member.key);
    if (this.#local.delete(member)) this.#hub.nodes?.agentChanged();
    if (member.remote?.listed !== false) this.#hub.feed.record('agent.removed', null, { agent: member.view() });
  }

  /** Records an event when the agent's status, or what it waits for, has changed. */
  announce(member: Member): void {
    if (member.remote?.listed === false) return;
    if (!member.remote) this.#hub.nodes?.agentChanged();
    const now = `${member.status} ${member.waitingFor} ${member.state.pid} ${member.prompt?.id}`;
    if (this.#announced.get(member) === now) return;
    this.#announced.set(member, now);
    this.#hub.feed.record('agent.status', null, { agent: member.view() });
  }

  /** A program's arguments may hold a secret, so those that no restart will need leave the disk at once. */
  #eraseArguments({ record }: Member, next: AgentRecord['relaunch']): void {
    if (record.relaunch?.args.some((arg) => !next?.args.includes(arg))) this.#hub.erasure.scrub();
  }

  #add(member: Member): void {
    this.#members.set(member.key, member);
    if (!member.remote) this.#local.add(member);
    if (member.isPerson) this.#people.set(member.name, member);
  }
}

export function runsElsewhere({ name, remote }: Member): SynapseError {
  return new SynapseError(
    'FORBIDDEN',
    `${name} belongs to the node ${remote?.node}. Only its owner there can do this.`,
  );
}
