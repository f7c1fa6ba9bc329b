import type { TaskState } from '../model/task.js';
import type { Database } from './database.js';
import type { Place } from './records.js';

/** One event of a task, without the task's text. */
export interface TaskStep {
  type: string;
  state: TaskState;
  at: number;
  recipient: string;
  queuedAt: number;
  deliveredAt: number | null;
}

/** What happened to tasks in the events after `after`, up to and with `upTo`. */
export function taskSteps(db: Database, after: number, upTo: number): TaskStep[] {
  return db
    .sql<TaskStep>(
      `SELECT e.type, e.state, at, recipient, queuedAt, deliveredAt
       FROM events e CROSS JOIN tasks t ON t.seq = e.taskSeq WHERE e.seq > ? AND e.seq <= ?`,
    )
    .all(after, upTo);
}

/** Reads only that place's part of an index. */
export function countAt(db: Database, place: Place): number {
  return db.sql<number>('SELECT count(*) FROM tasks WHERE place = ?').pluck().get(place) ?? 0;
}
