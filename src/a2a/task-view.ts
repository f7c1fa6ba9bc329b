// A stored task as A2A shows it.

import type { Hub } from '../hub/hub.js';
import type { Sender } from '../hub/state/sender.js';
import { taskFor } from '../hub/state/visibility.js';
import { type Artifact as Chunk, joinChunks, type Part } from '../model/artifact.js';
import { artifactsText, partText } from '../model/part-text.js';
import { isFinished, type Task, type TaskState } from '../model/task.js';
import type { TaskRecord } from '../store/records.js';
import type { TaskEntry } from '../store/task-entries.js';
import { statusTime } from '../store/task-status.js';
import { keptMessage } from './inbound.js';
import { type A2aArtifact, type A2aMessage, type A2aTask, type Status, stateName } from './protocol.js';
import { agentMessage } from './requests.js';

export type NumberedEntry = TaskEntry & { seq: number };

export function viewTask(
  hub: Hub,
  sender: Sender,
  record: TaskRecord,
  { historyLength, artifacts = true }: { historyLength?: number; artifacts?: boolean } = {},
): A2aTask {
  const task = taskFor(sender, record);
  const entries = hub.store.entries.of(record.seq);
  const asked = entries.findLast((entry) => 'question' in entry);
  const made = artifacts ? wholeArtifacts(entries) : [];
  return {
    id: task.id,
    contextId: task.threadId,
    status: statusOf(task, task, statusTime(hub.store, record.seq), asked?.seq),
    ...(artifacts && { artifacts: [...made, ...replyArtifact(task, made)].map(viewArtifact) }),
    ...(historyLength !== 0 && { history: historyOf(task, entries).slice(-(historyLength ?? 0)) }),
    metadata: metadataOf(task),
  };
}

/** The status at one moment. `noteSeq` numbers its question, so that the history gives it the same id. */
export function statusOf(
  task: Task,
  { state, question }: { state: TaskState; question: string | null },
  at: number,
  noteSeq = 0,
): Status {
  const status = { state: stateName(state), timestamp: new Date(at).toISOString() };
  if (state === 'input-required') return { ...status, message: fromAgent(task, noteSeq, [{ text: question ?? '' }]) };
  const { error } = task;
  if (!error || !isFinished(state)) return status;
  const message = fromAgent(task, 'error', [{ text: `${error.code}: ${error.message}` }]);
  return { ...status, message: { ...message, metadata: { error } } };
}

export function metadataOf({ to, error, warnings, verification }: Task): Record<string, unknown> {
  return {
    agent: to,
    ...(error && { error }),
    ...(warnings.length > 0 && { warnings }),
    ...(verification && { verification }),
  };
}

export function wholeArtifacts(entries: TaskEntry[]): Chunk[] {
  return joinChunks(entries.flatMap((entry) => ('artifact' in entry ? entry.artifact : [])));
}

/** The reply is one more artifact, unless it only repeats those that the agent made. */
export function replyArtifact(task: Task, made: Chunk[]): Chunk[] {
  const { id, reply, result } = task;
  if (!reply || reply === artifactsText(made)) return [];
  const parts = directReply(task)?.parts ?? [result === null ? { text: reply } : { data: result }];
  return [{ id: `${id}-reply`, name: 'reply', parts, last: true }];
}

/** The message that a program agent returned as its result. */
export function directReply(task: Task): A2aMessage | undefined {
  const { data } = task.result === null ? {} : agentMessage.safeParse(task.result);
  return data && fromAgent(task, 'reply', data.parts);
}

export function viewArtifact({ id, name, parts }: Chunk): A2aArtifact {
  return { artifactId: id, name, parts };
}

function historyOf(task: Task, entries: NumberedEntry[]): A2aMessage[] {
  const fromUser = (messageId: string, text: string, payload: unknown): A2aMessage => {
    const { data: kept } = keptMessage.safeParse(payload);
    // Where a file was saved is for the agent to know.
    const parts = kept?.parts.map((part) => ('path' in part ? { text: partText({ ...part, raw: '' }) } : part));
    return {
      messageId,
      ...kept,
      role: 'ROLE_USER',
      parts: parts ?? [{ text }],
      taskId: task.id,
      contextId: task.threadId,
    };
  };
  return [
    fromUser(task.messageId, task.content, task.payload),
    ...entries.flatMap((entry) => {
      if ('question' in entry) return fromAgent(task, entry.seq, [{ text: entry.question }]);
      return 'answer' in entry ? fromUser(`${task.id}-${entry.seq}`, entry.answer, entry.payload) : [];
    }),
  ];
}

function fromAgent({ id, threadId }: Task, suffix: string | number, parts: Part[]): A2aMessage {
  return { messageId: `${id}-${suffix}`, role: 'ROLE_AGENT', parts, taskId: id, contextId: threadId };
}
