import { SqliteFile, sqliteFault } from './sqlite.js';

/**
 * Takes a lock that one process at a time can hold, and returns how to release it; undefined when
 * another has it. SQLite's file lock serves, since the kernel drops it however the process ends.
 */
export function takeLock(file: string): (() => void) | undefined {
  const db = new SqliteFile(file, { timeout: 0 });
  try {
    db.exec('PRAGMA journal_mode = MEMORY');
    db.exec('BEGIN EXCLUSIVE');
    return () => db.close();
  } catch (error) {
    db.close();
    if (sqliteFault(error) === 'locked') return undefined;
    throw error;
  }
}
