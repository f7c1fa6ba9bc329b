import type { Limits } from '../model/config.js';
import { messageOf, SynapseError } from '../model/errors.js';
import type { AgentTraits } from '../protocol/rpc.js';
import type { Store } from '../store/store.js';
import type { Home } from '../system/home.js';
import { Checks } from './agents/checks.js';
import { Heartbeats } from './agents/heartbeats.js';
import { Turns } from './agents/report-handler.js';
import { Runs } from './agents/sessions.js';
import { Cancellations } from './delivery/cancellations.js';
import { Deadlines } from './delivery/deadlines.js';
import { Mailboxes } from './delivery/dispatcher.js';
import { Person } from './delivery/human-inbox.js';
import { Retries } from './delivery/retries.js';
import { Waiters } from './delivery/waiters.js';
import { Erasure } from './routing/erasure.js';
import { Answers } from './routing/responses.js';
import { Router } from './routing/router.js';
import { Threads } from './routing/threads.js';
import type { Member } from './state/agent-entry.js';
import { Feed } from './state/event-log.js';
import type { Nodes } from './state/nodes.js';
import { Registry } from './state/registry.js';
import { Ledger } from './state/task-lifecycle.js';
import { Tokens } from './state/tokens.js';

export type Log = Record<'debug' | 'info' | 'warn' | 'error', (fields: object, message: string) => void>;

/** Each running agent listens on a port of its own. */
export interface AgentPorts {
  /** False when another program has the port, or with `ssl` the one for HTTPS. Throws for TLS settings that cannot be used. */
  open(port: number, agent: { id: string; ssl: AgentTraits['ssl'] }): Promise<boolean>;
  close(port: number): void;
}

export interface HubParts {
  home: Home;
  store: Store;
  limits: Limits;
  log: Log;
  ports: AgentPorts;
  /** Their names count as mentions even when no such agent runs, so that the speaker can be told. */
  shippedProfiles: string[];
  /** The command that tells the person of a message. */
  notify: string[] | null;
  /** Makes its link to other hubs, if it has one. */
  join?: (hub: Hub) => Nodes;
  /** Sees the events of tasks when it has none. */
  unjoined: Nodes['changed'];
}

const RETRY_MS = 1000;

/**
 * The parts of the hub, which reach each other through this object. Their methods that change something are
 * synchronous, and run inside a `store.write`.
 */
export class Hub {
  readonly home: Home;
  readonly store: Store;
  readonly limits: Limits;
  readonly log: Log;
  readonly registry: Registry;
  readonly runs: Runs;
  readonly person: Person;
  readonly turns: Turns;
  readonly feed: Feed;
  readonly nodes: Nodes | undefined;
  readonly heartbeats: Heartbeats = new Heartbeats(this);
  readonly router: Router = new Router(this);
  readonly threads: Threads = new Threads(this);
  readonly mailboxes: Mailboxes = new Mailboxes(this);
  readonly retries: Retries = new Retries(this);
  readonly cancellations: Cancellations = new Cancellations(this);
  readonly ledger: Ledger = new Ledger(this);
  readonly answers: Answers = new Answers(this);
  readonly waiters: Waiters = new Waiters(this);
  readonly deadlines: Deadlines = new Deadlines(this);
  readonly erasure: Erasure = new Erasure(this);
  readonly tokens: Tokens = new Tokens(this);
  readonly checks: Checks = new Checks(this);
  readonly #touched = new Set<Member>();

  constructor({ home, store, limits, log, ports, shippedProfiles, notify, join, unjoined }: HubParts) {
    this.home = home;
    this.store = store;
    this.limits = limits;
    this.log = log;
    this.registry = new Registry(this);
    this.runs = new Runs(this, ports);
    this.person = new Person(this, notify);
    this.turns = new Turns(this, shippedProfiles);
    this.feed = new Feed(this, unjoined);
    this.nodes = join?.(this);
    store.beforeCommit = () => this.#catchUp();
    store.afterFailure = (error) => this.#recover(error);
    this.#load();
  }

  /** Something about this agent changed. It is looked at once, just before the commit. */
  touch(member: Member): void {
    this.#touched.add(member);
  }

  /** A change that nobody waits for. It is tried again until the store takes it. */
  later(change: () => void): void {
    this.store.write(change).catch(() => setTimeout(() => this.later(change), RETRY_MS).unref());
  }

  /** For what cannot be done without other hubs. */
  joined(): Nodes {
    if (this.nodes) return this.nodes;
    throw new SynapseError('INVALID_INPUT', 'This hub knows no other nodes. Start it with --nats and --node.');
  }

  #catchUp(): void {
    for (const member of this.#touched) {
      this.#touched.delete(member);
      if (this.registry.byKey(member.key) !== member) continue;
      this.mailboxes.advance(member);
      this.person.watchHold(member);
      this.registry.announce(member);
    }
    this.turns.saveProgress();
    this.nodes?.beforeCommit();
  }

  #load(): void {
    this.#touched.clear();
    this.store.tasks.forget();
    this.registry.load();
    this.nodes?.load();
    for (const member of this.registry.all()) this.checks.resume(member);
    this.runs.expectReturns();
    this.deadlines.reschedule();
  }

  // Memory may now be ahead of the disk. Agents are cut off, so that they come back and replay their reports.
  #recover(error: Error): void {
    this.log.error({ err: error }, 'a transaction was lost');
    // The hub is about to end, and needs the links to take its agents along.
    if (!this.store.isInPlace()) return;
    this.runs.disconnectAll();
    try {
      this.#load();
    } catch (unreadable) {
      this.log.error({ cause: messageOf(unreadable) }, 'the store cannot be read');
    }
  }
}
