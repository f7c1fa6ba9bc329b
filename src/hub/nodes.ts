import type { HubEvent } from '../core/message.js';
import type { TaskChecks, Verification } from '../core/verification.js';
import type { MessageRow, TaskRecord } from '../store/records.js';
import type { CheckedAnswer } from '../verify/task-check.js';

/** What the hub needs of its link to other hubs. Every method but `check` and `verify` runs inside a `store.write`. */
export interface Nodes {
  /** This hub's own name. */
  readonly name: string;
  /** Hands tasks of one message to the nodes that own their agents. */
  forward(tasks: TaskRecord[]): void;
  /** Sees every event of a task. */
  changed(type: HubEvent['type'], task: TaskRecord): void;
  /** For a task of another node's agent: tells that node to end it. */
  callOff(task: TaskRecord): void;
  /** For a task of another node's agent: answers its question. */
  answer(task: TaskRecord, text: string, payload: unknown): void;
  /** For a task of another node's agent: its time to live is up, and no receipt has come. */
  overdue(task: TaskRecord): void;
  halted(message: MessageRow, reason: string): void;
  /** The person has spoken in this thread. */
  renewed(threadId: string): void;
  /** Something about one of this hub's agents has changed. */
  agentChanged(): void;
  beforeCommit(): void;
  /** Reads its memory from the store, once the registry has. */
  load(): void;
  /** Throws a SynapseError for nodes or a quorum that cannot work. */
  validate(checks: TaskChecks): void;
  /** Runs an answer's checks on the nodes that they name. Never rejects. */
  check(checks: TaskChecks, reply: string, signal: AbortSignal): Promise<CheckedAnswer>;
  /** The same for a report that belongs to no task. */
  verify(checks: TaskChecks, text: string, signal: AbortSignal): Promise<Verification>;
}
