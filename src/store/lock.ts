import Sqlite from 'better-sqlite3';
import { hasCode } from '../core/errors.js';

/**
 * Takes a lock that one process at a time can hold, and returns how to release it; undefined when
 * another has it. SQLite's file lock serves, since the kernel drops it however the process ends.
 */
export function takeLock(file: string): (() => void) | undefined {
  const db = new Sqlite(file, { timeout: 0 });
  try {
    db.pragma('journal_mode = MEMORY');
    db.exec('BEGIN EXCLUSIVE');
    return () => db.close();
  } catch (error) {
    db.close();
    if (hasCode(error, 'SQLITE_BUSY')) return undefined;
    throw error;
  }
}
