import { SynapseError } from '../model/errors.js';
import type { SqliteFile } from './sqlite.js';

const INCREMENTAL = 2;

/** Call it before the first write. SQLite then overwrites what is deleted, and a new file is one that can shrink. */
export function prepareForScrubbing(db: SqliteFile): void {
  db.exec('PRAGMA secure_delete = ON');
  if (db.prepare('PRAGMA page_count').pluck().get() === 0) db.exec(`PRAGMA auto_vacuum = ${INCREMENTAL}`);
}

/**
 * Between transactions: gives the space of deleted rows back, and empties the log, which holds their old pages.
 * A page can keep a stale copy of a row that has moved to its neighbour. Only a `rewrite` of the file is sure to remove it.
 */
export function scrub(db: SqliteFile, rewrite: boolean): void {
  if (rewrite || db.prepare('PRAGMA auto_vacuum').pluck().get() !== INCREMENTAL) {
    try {
      db.exec(`PRAGMA temp_store = FILE; PRAGMA auto_vacuum = ${INCREMENTAL}; VACUUM`);
    } finally {
      db.exec('PRAGMA temp_store = MEMORY');
    }
  } else db.exec('PRAGMA incremental_vacuum');
  if (!emptyLog(db)) throw new SynapseError('STORE_UNAVAILABLE', `another program is reading ${db.file}`);
}

/** Moves the log into the file. False when a reader stands in the way. */
export function emptyLog(db: SqliteFile): boolean {
  return db.prepare('PRAGMA wal_checkpoint(TRUNCATE)').pluck().get() === 0;
}
