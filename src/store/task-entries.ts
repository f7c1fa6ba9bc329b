import type { Artifact } from '../model/artifact.js';
import { type Database, fromJson } from './database.js';

/** What passes between a task's sender and its agent before the end. */
export type TaskEntry = { artifact: Artifact } | { question: string } | { answer: string; payload?: unknown };

export class TaskEntryTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(taskSeq: number, note: TaskEntry): void {
    this.#db.sql('INSERT INTO notes (taskSeq, note) VALUES (?, ?)').run(taskSeq, JSON.stringify(note));
  }

  last(taskSeq: number): TaskEntry | null {
    const sql = 'SELECT note FROM notes WHERE taskSeq = ? ORDER BY seq DESC LIMIT 1';
    return fromJson(this.#db.sql<string>(sql).pluck().get(taskSeq) ?? null);
  }

  /** In order. `after` is the `seq` of the last note that the reader has. */
  of(taskSeq: number, after = 0): (TaskEntry & { seq: number })[] {
    return this.#db
      .sql<{ seq: number; note: string }>('SELECT seq, note FROM notes WHERE taskSeq = ? AND seq > ? ORDER BY seq')
      .all(taskSeq, after)
      .map(({ seq, note }) => ({ seq, ...JSON.parse(note) }));
  }
}
