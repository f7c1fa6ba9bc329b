// What a remote agent says, in Synapse's terms.
import { type Message, type Part as RemotePart, TaskState, type TaskStatus } from '@a2a-js/sdk';
import * as z from 'zod';
import type { Artifact, Part } from '../../model/artifact.js';
import { DEFAULT_LIMITS } from '../../model/config.js';
import type { TurnEnd } from '../../model/driver.js';
import { artifactsText, partText } from '../../model/part-text.js';
import { checkDepth } from '../../model/size.js';
import { type TaskError, taskError } from '../../model/task.js';

export type RemoteEnd = Omit<TurnEnd, 'kind' | 'taskId'>;

const ERROR_CHARS = 65_536;
const BAD_ENDS: Partial<Record<TaskState, [TurnEnd['outcome'], code: string]>> = {
  [TaskState.TASK_STATE_FAILED]: ['failed', 'EXECUTION_FAILED'],
  [TaskState.TASK_STATE_CANCELED]: ['canceled', 'CANCELED'],
  [TaskState.TASK_STATE_REJECTED]: ['rejected', 'REJECTED'],
};

/** How another Synapse names the cause of a failure. */
const typedError = z.object({
  error: z.object({
    code: z.string().regex(/^[A-Z][A-Z0-9_]{0,99}$/),
    data: z.object({ original_output: z.string() }),
  }),
});

export function toParts(parts: RemotePart[]): Part[] {
  return parts.flatMap(({ content, filename, mediaType }): Part | [] => {
    if (!content) return [];
    checkDepth(content.$case === 'data' && content.value, DEFAULT_LIMITS.json_depth);
    const value = content.$case === 'raw' ? Buffer.from(content.value).toString('base64') : content.value;
    return { [content.$case]: value, ...(filename && { filename }), ...(mediaType && { mediaType }) } as Part;
  });
}

export function messageText(message: Message | undefined): string {
  return toParts(message?.parts ?? [])
    .map(partText)
    .join('\n');
}

export function remoteError(code: string, text: string): TaskError {
  return taskError(code, text.slice(0, ERROR_CHARS));
}

/** Undefined for a task that goes on. The reply is its artifacts, or without any its last words. */
export function endingOf(
  { state, message }: TaskStatus,
  artifacts: Artifact[],
  lastWords?: Message,
): RemoteEnd | undefined {
  if (state === TaskState.TASK_STATE_COMPLETED) {
    if (artifacts.length === 0) return answerOf(message ?? lastWords);
    return {
      outcome: 'succeeded',
      reply: artifactsText(artifacts),
      result: resultOf(artifacts.flatMap(({ parts }) => parts)),
    };
  }
  const [outcome, code] = BAD_ENDS[state] ?? [];
  if (!outcome || !code) return undefined;
  const typed = typedError.safeParse(message?.metadata).data?.error;
  const text = typed?.data.original_output ?? (messageText(message) || `The remote task ended as ${outcome}.`);
  return { outcome, reply: artifactsText(artifacts), error: remoteError(typed?.code ?? code, text) };
}

export function answerOf(message: Message | undefined): RemoteEnd {
  return { outcome: 'succeeded', reply: messageText(message), result: resultOf(toParts(message?.parts ?? [])) };
}

function resultOf([only, ...more]: Part[]): unknown {
  return only && more.length === 0 && 'data' in only ? only.data : undefined;
}
