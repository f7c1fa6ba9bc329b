// Tasks by the changes of their status, which is how A2A looks at them.
import type { HubEvent } from '../model/message.js';
import type { TaskState } from '../model/task.js';
import type { Database } from './database.js';
import { type TaskRecord, takePage } from './records.js';
import { SELECT_TASKS } from './tasks.js';

export interface TaskEvent {
  seq: number;
  type: HubEvent['type'];
  at: number;
  state: TaskState;
  question: string | null;
}

export interface StatusFilter {
  agentKeys: number[];
  /** Only what was sent with this token. */
  tokenAuthority?: string;
  thread?: string;
  state?: string;
  since?: number;
  /** The `next` of the page before. */
  before?: [at: number, seq: number];
  limit: number;
}

// Only the events know when a question was asked or answered, and only a task with notes has had one.
const STATUS_AT = `coalesce(
  finishedAt,
  CASE WHEN noteBytes > 0 THEN
    (SELECT at FROM events WHERE taskSeq = t.seq AND events.type != 'task.artifact' ORDER BY seq DESC LIMIT 1) END,
  deliveredAt,
  queuedAt)`;

export function statusTime(db: Database, taskSeq: number): number {
  return db.sql<number>(`SELECT ${STATUS_AT} FROM tasks t WHERE seq = ?`).pluck().get(taskSeq) as number;
}

export function eventsOf(db: Database, taskSeq: number, after: number): TaskEvent[] {
  return db
    .sql<TaskEvent>(
      "SELECT seq, type, at, state, data ->> 'question' AS question FROM events WHERE seq > ? AND taskSeq = ? ORDER BY seq",
    )
    .all(after, taskSeq);
}

function taskBySeq(db: Database, seq: number): TaskRecord | undefined {
  return db.sql<TaskRecord>(`${SELECT_TASKS} WHERE t.seq = ?`).get(seq);
}

/** Who started a thread, and which agent got its starter's latest message. */
export function threadEnds(db: Database, threadId: string): { starter?: string; agentKey?: number } {
  const starter = db
    .sql<string>('SELECT authority FROM messages WHERE threadId = ? ORDER BY seq LIMIT 1')
    .pluck()
    .get(threadId);
  const agentKey = db
    .sql<number>(
      `SELECT agentKey FROM messages m CROSS JOIN tasks t ON m.seq = t.messageSeq
       WHERE threadId = ? AND hop = 0 ORDER BY m.seq DESC LIMIT 1`,
    )
    .pluck()
    .get(threadId);
  return { starter, agentKey };
}

/** One page of tasks, the latest change first. */
export function listByStatus(
  db: Database,
  { agentKeys, tokenAuthority, thread, state, since, before, limit }: StatusFilter,
): { tasks: TaskRecord[]; total: number; next: StatusFilter['before'] } {
  const [at, seq] = before ?? [Number.MAX_SAFE_INTEGER, 0];
  const values = { agents: JSON.stringify(agentKeys), tokenAuthority, thread, state, since, at, seq, limit };
  const where = [
    'agentKey IN (SELECT value FROM json_each(@agents))',
    tokenAuthority !== undefined && "authority = @tokenAuthority AND authority GLOB 'token:*'",
    thread !== undefined && 'threadId = @thread',
    state !== undefined && 'state = @state',
    since !== undefined && `${STATUS_AT} >= @since`,
  ].filter(Boolean);
  const byMessage = tokenAuthority !== undefined || thread !== undefined;
  const from = `FROM ${byMessage ? 'messages m CROSS JOIN tasks t ON m.seq = t.messageSeq' : 'tasks t'} WHERE ${where.join(' AND ')}`;
  const found = db
    .sql<{ seq: number; changedAt: number }>(
      `SELECT t.seq, ${STATUS_AT} AS changedAt ${from} AND (changedAt, t.seq) < (@at, @seq)
       ORDER BY changedAt DESC, t.seq DESC LIMIT @limit + 1`,
    )
    .all(values);
  function* records(): Generator<TaskRecord> {
    for (const one of found) yield taskBySeq(db, one.seq) as TaskRecord;
  }
  const { rows, more } = takePage(records(), limit);
  const last = more ? found[rows.length - 1] : undefined;
  const total = db.sql<number>(`SELECT count(*) ${from}`).pluck().get(values) as number;
  return { tasks: rows, total, next: last && [last.changedAt, last.seq] };
}
