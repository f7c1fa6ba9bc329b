export { connect } from './client/connect.js';
export type {
  AskOptions,
  ConnectOptions,
  HubClient,
  ServedAgent,
  ServeOptions,
  TaskContext,
  TaskHandler,
  WaitOption,
} from './client/types.js';
export type { Agent, AgentStatus, Prompt } from './core/agent.js';
export type { Artifact, Part } from './core/artifact.js';
export { type DetectOptions, detectErrors } from './core/error-detection.js';
export {
  ErrorDetectionError,
  InvalidTargetError,
  OutputRoutingError,
  SSLConfigError,
  SynapseError,
} from './core/errors.js';
export { findMentions, type Mention, type MentionOptions } from './core/mentions.js';
export type { Envelope, HubEvent, Receipt, RoutedMessage, TaskPage, TaskQuery } from './core/message.js';
export type { Priority } from './core/priority.js';
export type { ErrorPattern } from './core/profile.js';
export type { MessageFormat, MessageType, Task, TaskError, TaskState } from './core/task.js';
export type { TaskChecks, Verification, VerificationLayer } from './core/verification.js';
export * from './verify/index.js';
