import { nameKey } from '../core/agent.js';
import { SynapseError } from '../core/errors.js';
import { sha256 } from '../core/home.js';
import { resolveAgent } from '../core/targets.js';
import type { Registration } from '../core/wire.js';
import type { AgentRecord } from '../store/agents.js';
import type { Hub } from './hub.js';
import { Member } from './member.js';
import { type Sender, viewpoint } from './sender.js';
import { reaches } from './tokens.js';

/** All agents, running or not, and their names. */
export class Registry {
  readonly #hub: Hub;
  readonly #members = new Map<number, Member>();
  readonly #announced = new WeakMap<Member, string>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  load(): void {
    const { agents, tasks } = this.#hub.store;
    const records = agents.all();
    const before = new Map(this.#members);
    this.#members.clear();
    for (const record of records) {
      const member = before.get(record.key) ?? new Member(record);
      member.record = record;
      member.queued = tasks.countQueued(record.key);
      this.#members.set(record.key, member);
    }
  }

  all(): Member[] {
    return [...this.#members.values()];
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

  /** To the holder of a token, agents outside its scope do not exist. */
  visibleTo({ token }: Sender): Member[] {
    return token ? this.all().filter((member) => reaches(token, member)) : this.all();
  }

  find(word: string, asker: Sender): Member {
    return resolveAgent(word, this.visibleTo(asker), viewpoint(asker));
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
    member.record = record;
    this.#members.set(record.key, member);
    this.#hub.touch(member);
    return member;
  }

  update(member: Member, change: Partial<AgentRecord>): void {
    this.save({ ...member.record, ...change });
  }

  remove(member: Member): void {
    this.#hub.cancellations.empty(member);
    this.#hub.store.agents.remove(member.key);
    this.#members.delete(member.key);
    this.#hub.feed.record('agent.removed', null, { agent: member.view() });
  }

  /** Records an event when the agent's status, or what it waits for, has changed. */
  announce(member: Member): void {
    const now = `${member.status} ${member.waitingFor} ${member.state.pid}`;
    if (this.#announced.get(member) === now) return;
    this.#announced.set(member, now);
    this.#hub.feed.record('agent.status', null, { agent: member.view() });
  }
}
