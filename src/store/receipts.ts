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

export function recordAttestedRun(db: Database, run: AttestedRun): void {
  db.sql(
    `INSERT OR IGNORE INTO receipts (receipt, authority, sender, command, cwd, exitCode, recordedAt)
         VALUES (@receipt, @authority, @sender, @command, @cwd, @exitCode, @recordedAt)`,
  ).run(run);
}

export function findAttestedRun(db: Database, receipt: string): AttestedRun | undefined {
  return db.sql<AttestedRun>('SELECT * FROM receipts WHERE receipt = ?').get(receipt);
}
