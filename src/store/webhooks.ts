import type { Database } from './database.js';

export interface WebhookRow {
  seq: number;
  taskSeq: number;
  authority: string;
  id: string;
  version: string;
  config: string;
  cursor: string | null;
}

export class WebhookTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add(row: Omit<WebhookRow, 'seq'>): WebhookRow {
    const { lastInsertRowid } = this.#db
      .sql(`INSERT INTO webhooks (taskSeq, authority, id, version, config, cursor)
         VALUES (@taskSeq, @authority, @id, @version, @config, @cursor)`)
      .run(row);
    return { ...row, seq: Number(lastInsertRowid) };
  }

  of(taskSeq: number, authority: string): WebhookRow[] {
    return this.#db
      .sql<WebhookRow>('SELECT * FROM webhooks WHERE taskSeq = ? AND authority = ? ORDER BY seq')
      .all(taskSeq, authority);
  }

  /** Those that have more to be told. */
  open(): WebhookRow[] {
    return this.#db.sql<WebhookRow>('SELECT * FROM webhooks WHERE cursor IS NOT NULL').all();
  }

  advance(seq: number, cursor: string | null): void {
    this.#db.sql('UPDATE webhooks SET cursor = ? WHERE seq = ?').run(cursor, seq);
  }

  remove(seq: number): void {
    this.#db.sql('DELETE FROM webhooks WHERE seq = ?').run(seq);
  }
}
