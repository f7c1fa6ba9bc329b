import type { Limits } from '../model/config.js';
import { messageOf, SynapseError } from '../model/errors.js';
import type { AgentTraits } from '../protocol/rpc.js';
import type { Store } from '../store/store.js';
import type { Home } from '../system/home.js';
import { Checks } from './agents/checks.js';
import { Heartbeats } from './agents/heartbeats.js';
import { ReportHandler } from './agents/report-handler.js';
import { AgentSessions } from './agents/sessions.js';
import { Cancellations } from './delivery/cancellations.js';
import { Deadlines } from './delivery/deadlines.js';
import { Dispatcher } from './delivery/dispatcher.js';
import { HumanInbox } from './delivery/human-inbox.js';
import { Retries } from './delivery/retries.js';
import { Waiters } from './delivery/waiters.js';
import { Erasure } from './routing/erasure.js';
import { Responses } from './routing/responses.js';
import { Router } from './routing/router.js';
import { Threads } from './routing/threads.js';
import type { AgentEntry } from './state/agent-entry.js';
import { EventLog } from './state/event-log.js';
import type { Nodes } from './state/nodes.js';
import { Registry } from './state/registry.js';
import { TaskLifecycle } from './state/task-lifecycle.js';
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
  readonly sessions: AgentSessions;
  readonly person: HumanInbox;
  readonly reports: ReportHandler;
  readonly eventLog: EventLog;
  readonly nodes: Nodes | undefined;
  readonly heartbeats: Heartbeats = new Heartbeats(this);
  readonly router: Router = new Router(this);
  readonly threads: Threads = new Threads(this);
  readonly dispatcher: Dispatcher = new Dispatcher(this);
  readonly retries: Retries = new Retries(this);
  readonly cancellations: Cancellations = new Cancellations(this);
  readonly lifecycle: TaskLifecycle = new TaskLifecycle(this);
  readonly responses: Responses = new Responses(this);
  readonly waiters: Waiters = new Waiters(this);
  readonly deadlines: Deadlines = new Deadlines(this);
  readonly erasure: Erasure = new Erasure(this);
  readonly tokens: Tokens = new Tokens(this);
  readonly checks: Checks = new Checks(this);
  readonly #dirty = new Set<AgentEntry>();

  constructor({ home, store, limits, log, ports, shippedProfiles, notify, join, unjoined }: HubParts) {
    this.home = home;
    this.store = store;
    this.limits = limits;
    this.log = log;
    this.registry = new Registry(this);
    this.sessions = new AgentSessions(this, ports);
    this.person = new HumanInbox(this, notify);
    this.reports = new ReportHandler(this, shippedProfiles);
    this.eventLog = new EventLog(this, unjoined);
    this.nodes = join?.(this);
    store.beforeCommit = () => this.#catchUp();
    store.afterFailure = (error) => this.#recover(error);
    this.#load();
  }

  /** Something about this agent changed. It is looked at once, just before the commit. */
  markDirty(agent: AgentEntry): void {
    this.#dirty.add(agent);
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
    for (const agent of this.#dirty) {
      this.#dirty.delete(agent);
      if (this.registry.byKey(agent.key) !== agent) continue;
      this.dispatcher.dispatch(agent);
      this.person.watchHold(agent);
      this.registry.announce(agent);
    }
    this.reports.saveProgress();
    this.nodes?.beforeCommit();
  }

  #load(): void {
    this.#dirty.clear();
    this.store.tasks.forget();
    this.registry.load();
    this.nodes?.load();
    for (const agent of this.registry.all()) this.checks.resume(agent);
    this.sessions.expectReturns();
    this.deadlines.reschedule();
  }

  // Memory may now be ahead of the disk. Agents are cut off, so that they come back and replay their reports.
  #recover(error: Error): void {
    this.log.error({ err: error }, 'a transaction was lost');
    // The hub is about to end, and needs the links to take its agents along.
    if (!this.store.isInPlace()) return;
    this.sessions.disconnectAll();
    try {
      this.#load();
    } catch (unreadable) {
      this.log.error({ cause: messageOf(unreadable) }, 'the store cannot be read');
    }
  }
}
