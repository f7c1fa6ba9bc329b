import type { Database } from './database.js';

export interface AttestedRun {
  receipt: string;
  authority: string;
  sender: string;
  command: string;
  cwd: string;
  exitCode: number;
  recordedAt: number;
}

// More than one, so that the table shrinks, and few enough to keep each write short.
const FORGOTTEN_PER_RUN = 100;

/** Also forgets runs that are older than the retention. */
export function recordAttestedRun(db: Database, run: AttestedRun, retention: number): void {
  db.sql('DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts WHERE recordedAt < ? LIMIT ?)').run(
    run.recordedAt - retention,
    FORGOTTEN_PER_RUN,
  );
  db.sql(
    'INSERT OR IGNORE INTO receipts VALUES (@receipt, @authority, @sender, @command, @cwd, @exitCode, @recordedAt)',
  ).run(run);
}

export function findAttestedRun(db: Database, receipt: string): AttestedRun | undefined {
  return db.sql<AttestedRun>('SELECT * FROM receipts WHERE receipt = ?').get(receipt);
}
