// A2A 1.0 as JSON. The methods take and return these shapes, and a dialect translates for 0.3.
// The SDK's types are not the wire's: their enums are numbers, their parts `$case` unions, and a missing id is "".
import type { Part } from '../model/artifact.js';
import type { TaskState } from '../model/task.js';

export type Version = '1.0' | '0.3';
type Metadata = Record<string, unknown>;

export interface A2aMessage {
  messageId: string;
  role: 'ROLE_USER' | 'ROLE_AGENT';
  parts: Part[];
  contextId?: string;
  taskId?: string;
  metadata?: Metadata;
}

export interface Status {
  state: string;
  message?: A2aMessage;
  timestamp: string;
}

export interface A2aArtifact {
  artifactId: string;
  name?: string;
  parts: Part[];
}

export interface A2aTask {
  id: string;
  contextId: string;
  status: Status;
  artifacts?: A2aArtifact[];
  history?: A2aMessage[];
  metadata: Metadata;
}

export interface TaskList {
  tasks: A2aTask[];
  nextPageToken: string;
  pageSize: number;
  totalSize: number;
}

type About = { taskId: string; contextId: string };
export type Update =
  | { statusUpdate: About & { status: Status; metadata?: Metadata } }
  | { artifactUpdate: About & { artifact: A2aArtifact; append: boolean; lastChunk: boolean } };

export type Event = { task: A2aTask } | { message: A2aMessage } | Update;

export interface Webhook {
  id: string;
  taskId: string;
  url: string;
  token?: string;
  authentication?: { scheme: string; credentials?: string };
}

/** What a method comes to. `final` marks the last event of a stream. */
export type MethodResult =
  | { event: Event; final?: boolean }
  | { task: A2aTask }
  | { list: TaskList }
  | { webhook: Webhook }
  | { webhooks: Webhook[] }
  | { nothing: true };

export type Method =
  | 'SendMessage'
  | 'SendStreamingMessage'
  | 'GetTask'
  | 'ListTasks'
  | 'CancelTask'
  | 'SubscribeToTask'
  | 'CreateTaskPushNotificationConfig'
  | 'GetTaskPushNotificationConfig'
  | 'ListTaskPushNotificationConfigs'
  | 'DeleteTaskPushNotificationConfig'
  | 'GetExtendedAgentCard';

/** One way to spell the protocol. */
export interface Dialect {
  version: Version;
  /** The parameters as 1.0 has them. The method checks them. */
  read(method: Method, params: unknown): unknown;
  write(answer: MethodResult): unknown;
}

export const V1: Dialect = {
  version: '1.0',
  read: (_, params) => params,
  write(answer) {
    if ('event' in answer) return answer.event;
    if ('task' in answer) return answer.task;
    if ('list' in answer) return answer.list;
    if ('webhook' in answer) return answer.webhook;
    return 'webhooks' in answer ? { configs: answer.webhooks, nextPageToken: '' } : {};
  },
};

export function stateName(state: TaskState): string {
  return `TASK_STATE_${state.toUpperCase().replace('-', '_')}`;
}

/** A state as Synapse and A2A 0.3 spell it. */
export function plainState(name: string): string {
  return name.replace('TASK_STATE_', '').toLowerCase().replace('_', '-');
}
