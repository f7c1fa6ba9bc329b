import type { Agent } from '../model/agent.js';
import type { Artifact } from '../model/artifact.js';
import type { Delivery, Readiness, Report } from '../model/driver.js';
import type { Envelope, HubEvent, Receipt, RoutedMessage, TaskPage, TaskQuery } from '../model/message.js';
import type { NodeStatus } from '../model/nodes.js';
import type { Profile } from '../model/profile.js';
import type { RemoteAddress } from '../model/remote.js';
import type { Task } from '../model/task.js';
import type { TokenInfo } from '../model/tokens.js';
import type { TaskChecks, Verification } from '../model/verification.js';
import type { AttestMethods } from './attest.js';
import type { WorkflowMethods } from './workflow.js';

/** Raised only by a change that an older peer could not ignore. New methods and new optional fields keep it. */
export const PROTOCOL = 1;
/** An HTTP upgrade on this path turns the connection into JSON lines. */
export const RPC_PATH = '/api/rpc';
export const RPC_UPGRADE = 'synapse-rpc';
export const HELLO_HEADER = 'synapse-hello';

/** The hub's answer to a client's hello, which is a query string: `protocol`, `version`, `project` and `guest`. */
export interface HubHello {
  protocol: number;
  version: string;
  messageBytes: number;
  replyBytes: number;
  jsonDepth: number;
}

export interface HubStatus {
  pid: number;
  url: string;
  /** An older hub sends neither of these. */
  httpsUrl?: string | null;
  /** The certificate that it serves there. */
  certFile?: string | null;
  /** Null for a hub that joins no NATS. */
  nats?: NodeStatus | null;
  socket: string;
  version: string;
}

/** What the hub needs to know about an agent. It knows no kinds. */
export interface AgentTraits {
  profile: string;
  unit: string | null;
  groups: string[];
  capabilities: string[];
  accept: string[] | null;
  executes: boolean;
  cwd: string;
  project: string | null;
  /** How many tasks it takes at once. */
  concurrency: number;
  /** How its replies are read for errors. */
  source: 'prose' | 'output';
  /** Status updates travel with its next message, and cost no turn. */
  foldsUpdates: boolean;
  routing: Pick<Profile['output_routing'], 'enabled' | 'anywhere' | 'ignore_patterns'>;
  detection: Profile['error_detection'];
  /** The questions that it asks are for a task's sender, not for the person. */
  takesInput?: boolean;
  /** It can take a note into a turn that is under way. */
  steers?: boolean;
  /** Set when it also listens with TLS. */
  ssl?: Profile['ssl'];
  hostPid: number | null;
  /** Where its terminal can be attached to. */
  socket: string | null;
  /** Set for an agent of another hub. No agent can register with it. */
  remote?: RemoteAgentRef;
}

export interface RemoteAgentRef {
  node: string;
  /** What its own hub knows it by. The person there has the key 0. */
  key: number;
  name: string;
  /** It runs what it is sent. Its traits here do not say so, since its own hub decides what it takes. */
  executes: boolean;
  /** False for the person, and for an agent that is no longer exposed but still owes an answer. */
  listed: boolean;
}

export interface Registration {
  /** Null takes the profile's name. */
  name: string | null;
  /** The id of a stopped agent, whose name it takes. */
  replaces?: string;
  port: number | null;
  firstPort: number;
  traits: AgentTraits;
}

/** An adopted tmux pane. */
export interface PaneAddress {
  socket: string;
  /** Tells the server from a later one on the same socket, which would use the same pane ids. */
  server: string;
  id: string;
  /** The name of the program that was adopted in it. */
  program: string;
}

/** How to start an agent again. It holds no environment, which may hold keys. */
export interface Relaunch {
  profile: string;
  args: string[];
  conversation: string | null;
  remote?: RemoteAddress;
  /** Its role, which a team file may have given it. */
  instructions?: string | null;
  pane?: PaneAddress;
}

export interface RunState extends Readiness {
  pid: number | null;
  relaunch: Relaunch | null;
}

export interface NumberedReport {
  seq: number;
  report: Report;
}

export interface Join {
  /** Names this run, and lets its program speak as the agent. */
  credential: string;
  registration: Registration;
  state: RunState;
  /** Every report that the hub has not acknowledged. */
  reports: NumberedReport[];
  /** The tasks that it has been handed and has not ended. */
  open: string[];
}

/** Sent on behalf of a program agent, and during which of its tasks. */
export interface OnBehalf {
  credential: string;
  taskId?: string;
}

type Sending = { wait?: boolean; onBehalf?: OnBehalf };
type ByAgent = { agent: string };
type ById = { id: string };
type Nothing = Record<string, never>;

export interface HubMethods extends AttestMethods, WorkflowMethods {
  route(params: Sending & { message: RoutedMessage; single?: boolean }): Receipt;
  publish(params: Sending & { envelope: Envelope }): Receipt;
  task(params: ById & { wait?: boolean }): Task;
  tasks(params: TaskQuery): TaskPage;
  artifacts(params: ById): Artifact[];
  cancel(params: ById): Task;
  /** Answers a message to the person, or an agent's question about a task. */
  reply(params: ById & { text: string; payload?: unknown }): Task;
  resume(params: { thread: string }): Task[];
  forget(params: { thread: string }): { threadId: string; tasks: number };
  deadLetters(params: Pick<TaskQuery, 'limit' | 'cursor'>): TaskPage;
  retryDead(params: ById): Task;
  purgeDead(params: Nothing): { purged: number };
  /** Waits until there is an event after `after`. Without `after` it only says where the events stand. */
  events(params: { after?: number }): { events: HubEvent[]; last: number };
  overview(params: Nothing): { agents: Agent[]; forHuman: Task[] };
  agent(params: ByAgent): Agent;
  screen(params: ByAgent): { screen: string };
  launchOf(params: ByAgent): { agent: Agent; traits: AgentTraits; named: boolean; relaunch: Relaunch | null };
  answer(params: ByAgent & { allow: boolean; prompt?: string }): Agent;
  answerQuestion(params: ByAgent & { prompt: string; text: string }): Agent;
  stop(params: ByAgent): Agent;
  restart(params: ByAgent): Agent;
  remove(params: ByAgent): Agent;
  /** Verifies a report on the nodes that the checks name. */
  verifyOn(params: { text: string; checks: TaskChecks }): Verification;
  createToken(params: Omit<TokenInfo, 'id' | 'createdAt'>): TokenInfo & { token: string };
  tokens(params: Nothing): TokenInfo[];
  revokeToken(params: { token: string }): TokenInfo;

  join(params: Join): Agent;
  /** Answered once the report is stored. */
  report(params: NumberedReport): null;
  state(params: RunState): null;
  /** With `forget`, a run that never got going leaves no agent behind. */
  leave(params: { forget: boolean }): null;
}

/** `origin` tells apart those who start threads: anyone may join a thread by its id. */
export type Handover = { task: Task; origin: string } & Pick<
  Delivery,
  'kind' | 'submit' | 'steer' | 'context' | 'updates'
>;

/** Where an agent works now, and with which environment. */
export interface Workplace {
  cwd: string;
  env: Record<string, string>;
}

/** What the hub asks of an agent. */
export interface AgentMethods {
  deliver(params: Handover): null;
  interrupt(params: { taskId: string | null }): null;
  answer(params: { allow: boolean; prompt?: string }): null;
  answerQuestion(params: { prompt: string; text: string }): null;
  /** The sender's answer to a question about a task. */
  input(params: { taskId: string; text: string }): null;
  screen(params: Nothing): string;
  /** Asked for at each check, so that the environment, which may hold keys, is never stored. */
  workplace(params: Nothing): Workplace;
  restart(params: Nothing): null;
  stop(params: Nothing): null;
}

type Method = (params: never) => unknown;
export type Params<M> = M extends Method ? Parameters<M>[0] : never;
export type Result<M> = M extends Method ? ReturnType<M> : never;
