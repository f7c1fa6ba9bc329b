import { closeSync, fdatasync, openSync, realpathSync } from 'node:fs';
import { messageOf, SynapseError } from '../core/errors.js';
import { migrate, refuseIfNewer } from './migrate.js';
import { Connection, type Statement, sqliteFault } from './sqlite.js';

// The hub is the only writer. This wait is for a person's own look at the file, and it blocks the hub.
const BUSY_MS = 500;

const ADVICE = {
  locked: 'Another program has locked it; close that program.',
  corrupt: 'It is corrupt. Stop the hub, then restore the file from a backup or move it away.',
  other: 'Check that the disk has free space and that the file can be written.',
};

interface Batch {
  stored: Promise<void>;
  resolve(): void;
  reject(error: unknown): void;
  afterwards: (() => void)[];
}

/**
 * SQLite with grouped commits. Changes share a transaction until the turn of the event loop ends, or for as long as
 * the one before is being synced. No timer is involved, and the hub works on while the disk does.
 */
export class Database {
  /** Runs inside each transaction, just before its commit. */
  beforeCommit: () => void = () => {};
  /** Runs after a transaction was lost. Whatever memory mirrors the database must be read again. */
  afterFailure: (error: Error) => void = () => {};
  readonly #db: Connection;
  readonly #file: string;
  readonly #statements = new Map<string, Statement<unknown>>();
  readonly #log: number;
  /** The open transaction. */
  #batch: Batch | undefined;
  /** The one that is committed, and not yet on the disk. */
  #syncing: Batch | undefined;

  constructor(file: string) {
    this.#file = file;
    try {
      this.#db = new Connection(file, { timeout: BUSY_MS });
      refuseIfNewer(this.#db);
      this.#db.exec('PRAGMA journal_mode = WAL');
      // FULL differs from NORMAL only in syncing the log at each commit. `#commit` does that, off the main thread.
      this.#db.exec('PRAGMA synchronous = NORMAL');
      // On macOS a plain sync stops at the drive's cache, and a checkpoint lets the log be overwritten.
      this.#db.exec('PRAGMA checkpoint_fullfsync = ON');
      this.#db.exec('PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16000');
      migrate(this.#db);
      this.#log = openSync(`${realpathSync(file)}-wal`, 'r+');
    } catch (error) {
      throw this.#explain(error);
    }
  }

  sql<Row = unknown>(text: string): Statement<Row> {
    let statement = this.#statements.get(text);
    if (!statement) {
      statement = this.#db.prepare(text);
      this.#statements.set(text, statement);
    }
    return statement as Statement<Row>;
  }

  /**
   * Makes a change now, and resolves once it is on the disk. A change that refuses its input throws a SynapseError
   * before it writes; any other error loses the whole transaction.
   */
  async write<T>(change: () => T): Promise<T> {
    const batch = this.#batch ?? this.#begin();
    let result: T;
    try {
      result = change();
    } catch (error) {
      throw error instanceof SynapseError ? error : this.#fail(error);
    }
    await batch.stored;
    return result;
  }

  /** Reads now, and resolves once all that the read may have seen is on the disk. */
  async read<T>(look: () => T): Promise<T> {
    try {
      const result = look();
      await (this.#batch ?? this.#syncing)?.stored;
      return result;
    } catch (error) {
      throw this.#explain(error);
    }
  }

  /** From inside a `write`: runs the action once that change is on the disk, and never if it is lost. */
  afterCommit(action: () => void): void {
    this.#batch?.afterwards.push(action);
  }

  /** An open transaction is dropped. Nobody has been told of it. */
  close(): void {
    this.#db.close();
    closeSync(this.#log);
  }

  #begin(): Batch {
    try {
      this.sql('BEGIN IMMEDIATE').run();
    } catch (error) {
      throw this.#fail(error);
    }
    const batch = { afterwards: [] } as unknown as Batch;
    batch.stored = new Promise((resolve, reject) => Object.assign(batch, { resolve, reject }));
    batch.stored.catch(() => {}); // Those who wait for it hear of the failure; it may be nobody.
    setImmediate(() => this.#commit(batch));
    this.#batch = batch;
    return batch;
  }

  #commit(batch: Batch): void {
    if (this.#batch !== batch || this.#syncing) return;
    try {
      this.beforeCommit();
      this.sql('COMMIT').run();
    } catch (error) {
      this.#fail(error);
      return;
    }
    this.#batch = undefined;
    this.#syncing = batch;
    fdatasync(this.#log, (error) => {
      // Nobody can say what the disk now holds. The hub ends, and the next one reads what is there.
      if (error) throw error;
      this.#syncing = undefined;
      for (const action of batch.afterwards) action();
      batch.resolve();
      const next = this.#batch;
      if (next) setImmediate(() => this.#commit(next));
    });
  }

  #fail(cause: unknown): Error {
    const error = this.#explain(cause);
    if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
    this.#batch?.reject(error);
    this.#batch = undefined;
    this.afterFailure(error);
    return error;
  }

  #explain(error: unknown): Error {
    const fault = sqliteFault(error);
    if (!fault) return error as Error;
    const message = `Nothing was stored: cannot use the database ${this.#file} (${messageOf(error)}). ${ADVICE[fault]}`;
    return new SynapseError('STORE_UNAVAILABLE', message, { cause: error });
  }
}

export function toJson(value: unknown): string | null {
  return value === null || value === undefined ? null : JSON.stringify(value);
}

export function fromJson<T>(text: string | null): T | null {
  return text === null ? null : JSON.parse(text);
}
