import { randomUUID } from 'node:crypto';
import type { Database } from './database.js';

export interface OwnNode {
  instance: string;
  joined: string | null;
}

export interface NodeRecord {
  name: string;
  instance: string;
  publicKey: string | null;
}

/** Node messages that one commit owes to one node, as a JSON array. */
export interface Batch {
  seq: number;
  letters: string;
}

/** Other hubs, and the mail to and from them. The migration explains each column. */
export class NodeTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Makes the row on first use. */
  own(): OwnNode {
    this.#db.sql('INSERT INTO own_node SELECT ?, NULL WHERE NOT EXISTS (SELECT 1 FROM own_node)').run(randomUUID());
    return this.#db.sql<OwnNode>('SELECT * FROM own_node').get() as OwnNode;
  }

  saveJoined(joined: string): void {
    this.#db.sql('UPDATE own_node SET joined = ?').run(joined);
  }

  all(): NodeRecord[] {
    return this.#db.sql<NodeRecord>('SELECT name, instance, publicKey FROM nodes').all();
  }

  /** A node that is new, or whose name another hub has taken over. */
  meet(name: string, instance: string): void {
    const sql = `INSERT INTO nodes (name, instance, received, sent, publicKey) VALUES (?, ?, 0, 0, NULL)
      ON CONFLICT DO UPDATE SET instance = excluded.instance, received = 0, publicKey = NULL`;
    this.#db.sql(sql).run(name, instance);
    this.#db.sql('DELETE FROM pieces WHERE node = ?').run(name);
  }

  saveKey(name: string, publicKey: string): void {
    this.#db.sql('UPDATE nodes SET publicKey = ? WHERE name = ?').run(publicKey, name);
  }

  /** Notes that a batch is being applied. False when it has been before. */
  receive(node: string, seq: number): boolean {
    return (
      this.#db.sql('UPDATE nodes SET received = ? WHERE name = ? AND received < ?').run(seq, node, seq).changes > 0
    );
  }

  lastReceived(node: string): number {
    return this.#db.sql<number>('SELECT received FROM nodes WHERE name = ?').pluck().get(node) ?? 0;
  }

  /** A node sends one batch at a time, so the pieces of any other are of no more use. */
  addPiece(node: string, seq: number, start: number, bytes: Uint8Array): void {
    this.#db.sql('DELETE FROM pieces WHERE node = ? AND seq < ?').run(node, seq);
    this.#db
      .sql('INSERT OR REPLACE INTO pieces SELECT name, ?, ?, ? FROM nodes WHERE name = ? AND received < ?')
      .run(seq, start, bytes, node, seq);
  }

  takePieces(node: string, seq: number): { start: number; bytes: Buffer }[] {
    return this.#db
      .sql<{ start: number; bytes: Uint8Array }>('DELETE FROM pieces WHERE node = ? AND seq = ? RETURNING start, bytes')
      .all(node, seq)
      .map(({ start, bytes }) => ({ start, bytes: Buffer.from(bytes) }));
  }

  owe(node: string, { seq, letters }: Batch): void {
    this.#db.sql('INSERT INTO outbox (node, seq, letters) VALUES (?, ?, ?)').run(node, seq, letters);
  }

  /** The newest batch for each node that is owed any. */
  lastOwed(): { node: string; seq: number }[] {
    return this.#db.sql<{ node: string; seq: number }>('SELECT node, max(seq) AS seq FROM outbox GROUP BY node').all();
  }

  /** The next batch gets a higher number. The clock keeps them rising even when the database is from a backup. */
  lastWritten(node: string): number {
    const sql = 'SELECT coalesce((SELECT max(seq) FROM outbox WHERE node = name), sent) FROM nodes WHERE name = ?';
    return Math.max(this.#db.sql<number>(sql).pluck().get(node) ?? 0, Date.now() * 1000);
  }

  owed(node: string, after: number, upTo: number): IterableIterator<Batch> {
    return this.#db
      .sql<Batch>('SELECT seq, letters FROM outbox WHERE node = ? AND seq > ? AND seq <= ? ORDER BY seq')
      .iterate(node, after, upTo);
  }

  countOwed(node: string, after: number): number {
    return this.#db.sql<number>('SELECT count(*) FROM outbox WHERE node = ? AND seq > ?').pluck().get(node, after) ?? 0;
  }

  settle(node: string, upTo: number): void {
    this.#db.sql('DELETE FROM outbox WHERE node = ? AND seq <= ?').run(node, upTo);
    this.#db.sql('UPDATE nodes SET sent = ? WHERE name = ?').run(upTo, node);
  }
}
