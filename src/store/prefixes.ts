// Ids by how they begin. Each query walks a range of an index, and stops at its limit.
import type { Database } from './database.js';

export interface PrefixQuery {
  prefix: string;
  /** Only what was sent with this token. */
  tokenAuthority: string | null;
  limit: number;
}

const inRange = (column: string): string => `${column} >= @prefix AND ${column} < @prefix || char(1114111)`;
const VISIBLE = '(@tokenAuthority IS NULL OR +authority = @tokenAuthority)';
const OF_TOKEN = "authority = @tokenAuthority AND authority GLOB 'token:*'";
// Past this many rows in the range, a token's own messages are likely to be the shorter walk.
const WIDE_RANGE = 1000;

/** The ids of the tasks that begin so, or of their threads. */
export function byTaskPrefix(db: Database, column: 't.id' | 'threadId', query: PrefixQuery): string[] {
  const from = isWideForToken(db, 'tasks', 'id', query)
    ? `messages m CROSS JOIN tasks t ON m.seq = t.messageSeq WHERE ${OF_TOKEN} AND ${inRange('+t.id')}`
    : `tasks t CROSS JOIN messages m ON m.seq = t.messageSeq WHERE ${inRange('t.id')} AND ${VISIBLE}`;
  return pluck(db, `SELECT DISTINCT ${column} FROM ${from}`, query);
}

/** Without `names`, only ids of the form that `newId` gives. */
export function threadsByPrefix(db: Database, query: PrefixQuery, { names }: { names: boolean }): string[] {
  const where = isWideForToken(db, 'messages', 'threadId', query)
    ? `${OF_TOKEN} AND ${inRange('+threadId')}`
    : `${inRange('threadId')} AND ${VISIBLE}`;
  const form = names ? '' : `AND +threadId GLOB '${'[0-9a-z]'.repeat(8)}${'[0-9a-f]'.repeat(12)}'`;
  return pluck(db, `SELECT DISTINCT threadId FROM messages WHERE ${where} ${form}`, query);
}

export function runsByPrefix(db: Database, query: PrefixQuery): string[] {
  return pluck(db, `SELECT id FROM runs WHERE ${inRange('id')} AND @tokenAuthority IS NULL`, query);
}

export function isThread(db: Database, id: string, tokenAuthority: string | null): boolean {
  return db.sql(`SELECT 1 FROM messages WHERE threadId = @id AND ${VISIBLE}`).get({ id, tokenAuthority }) !== undefined;
}

function isWideForToken(db: Database, table: string, column: string, { prefix, tokenAuthority }: PrefixQuery): boolean {
  const sql = `SELECT 1 FROM ${table} WHERE ${inRange(column)} LIMIT 1 OFFSET ${WIDE_RANGE}`;
  return tokenAuthority !== null && db.sql(sql).get({ prefix }) !== undefined;
}

function pluck(db: Database, select: string, query: PrefixQuery): string[] {
  return db.sql<string>(`${select} LIMIT @limit`).pluck().all(query);
}
