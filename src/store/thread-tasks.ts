// The tasks of one thread. With a `tokenAuthority`, only those that were sent with that token.
import type { Database } from './database.js';
import { type TaskRecord, takePage } from './records.js';
import { TASK_COLUMNS } from './tasks.js';

// The plus keeps SQLite on the thread's index.
const SELECT = `SELECT ${TASK_COLUMNS} FROM messages m CROSS JOIN tasks t ON m.seq = t.messageSeq
  WHERE threadId = @thread AND (@tokenAuthority IS NULL OR +authority = @tokenAuthority)`;

export interface ThreadScope {
  thread: string;
  tokenAuthority: string | null;
}

/** One page, oldest first. */
export function tasksAfter(
  db: Database,
  scope: ThreadScope,
  after: TaskRecord | undefined,
  limit: number,
): { rows: TaskRecord[]; more: boolean } {
  const rows = db
    .sql<TaskRecord>(`${SELECT} AND m.seq >= @messageSeq AND t.seq > @seq ORDER BY m.seq, t.seq`)
    .iterate({ ...scope, messageSeq: after?.messageSeq ?? 0, seq: after?.seq ?? 0 });
  return takePage(rows, limit);
}

/** Newest first. */
export function unfinishedTasks(db: Database, scope: ThreadScope): Iterable<TaskRecord> {
  return db.sql<TaskRecord>(`${SELECT} AND finishedAt IS NULL ORDER BY m.seq DESC`).iterate(scope);
}
