import { type ErrorBody, toErrorBody } from '../model/errors.js';
import type { Task } from '../model/task.js';

/** Answers when no agent was reached. */
export const BRIDGE = 'bridge';

/** How a request ended. */
export interface RequestOutcome {
  agent: string;
  answer: string;
  taskId: string | null;
  error: ErrorBody | null;
  /** It failed before any agent had it. */
  refused: boolean;
}

/** An answer file, or an answer frame. */
export interface Response {
  type: 'ANSWER' | 'ERROR';
  sender: string;
  target: string | null;
  timestamp: string;
  answer: string;
  error?: ErrorBody;
  in_reply_to: string | number | null;
  task_id: string | null;
}

export function refusal(error: unknown): RequestOutcome {
  return { agent: BRIDGE, answer: '', taskId: null, error: toErrorBody(error), refused: true };
}

export function outcomeOf({ id, state, reply, error, deliveredAt }: Task, agent: string): RequestOutcome {
  const refused = state === 'rejected' && deliveredAt === null;
  return { agent: refused ? BRIDGE : agent, answer: reply ?? '', taskId: id, error, refused };
}

export function responseTo(
  asker: string | null,
  inReplyTo: Response['in_reply_to'],
  outcome: RequestOutcome,
): Response {
  const { agent, answer, taskId, error } = outcome;
  return {
    type: error ? 'ERROR' : 'ANSWER',
    sender: agent,
    target: asker,
    timestamp: timestamp(),
    answer,
    error: error ?? undefined,
    in_reply_to: inReplyTo,
    task_id: taskId,
  };
}

let lastMicroseconds = 0;

/** Never the same twice, as it names a file. Python before 3.11 reads "+00:00", but not "Z". */
export function timestamp(): string {
  lastMicroseconds = Math.max(lastMicroseconds + 1, Date.now() * 1000);
  const second = new Date(lastMicroseconds / 1000).toISOString().slice(0, 19);
  return `${second}.${String(lastMicroseconds % 1e6).padStart(6, '0')}+00:00`;
}
