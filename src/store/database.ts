import { closeSync, fdatasync, openSync, realpathSync, statSync } from 'node:fs';
import { messageOf, SynapseError } from '../model/errors.js';
import { migrate, refuseIfNewer } from './migrate.js';
import { emptyLog, prepareForScrubbing, scrub } from './scrub.js';
import { SqliteFile, type Statement, sqliteFault } from './sqlite.js';

// The hub is the only writer. This wait is for a person's own look at the file, and it blocks the hub.
const BUSY_MS = 500;
const RETRY_MS = 1000;

const ADVICE = {
  locked: 'Another program has locked it; close that program.',
  corrupt:
    'It is corrupt. Run `synapse stop --all` and `synapse hub stop`, then restore the file from a backup or move it away.',
  gone: 'The hub is ending with its agents. The next command starts a new one.',
  other: 'Check that the disk has free space and that the file can be written.',
};

interface Batch {
  stored: Promise<void>;
  resolve(): void;
  reject(error: unknown): void;
  afterwards: (() => void)[];
  /** Runs right after the commit, when no transaction is open. */
  scrub?: () => void;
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
  readonly #db: SqliteFile;
  readonly #file: string;
  readonly #statements = new Map<string, Statement<unknown>>();
  readonly #log: number;
  readonly #inodes: [path: string, inode: number | undefined][];
  /** The open transaction. */
  #batch: Batch | undefined;
  /** The one that is committed, and not yet on the disk. */
  #syncing: Batch | undefined;
  /** How many changes are running, one inside the other. */
  #changing = 0;
  #closed = false;

  constructor(file: string) {
    this.#file = file;
    try {
      this.#db = new SqliteFile(file, { timeout: BUSY_MS });
      refuseIfNewer(this.#db);
      prepareForScrubbing(this.#db);
      this.#db.exec('PRAGMA journal_mode = WAL');
      // FULL differs from NORMAL only in syncing the log at each commit. `#commit` does that, off the main thread.
      this.#db.exec('PRAGMA synchronous = NORMAL');
      // On macOS a plain sync stops at the drive's cache, and a checkpoint lets the log be overwritten.
      this.#db.exec('PRAGMA checkpoint_fullfsync = ON');
      this.#db.exec('PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16000');
      migrate(this.#db);
      const log = `${realpathSync(file)}-wal`;
      this.#log = openSync(log, 'r+');
      this.#inodes = [file, log].map((path) => [path, inodeOf(path)]);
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
    if (this.#closed) throw new SynapseError('HUB_STOPPED', 'The hub was stopped.');
    const batch = this.#batch ?? this.#begin();
    let result: T;
    try {
      result = this.#run(change);
    } catch (error) {
      throw error instanceof SynapseError ? error : this.#fail(error);
    }
    await batch.stored;
    return result;
  }

  /** A change that nobody waits for. It is tried again until the store takes it, or is closed. */
  writeLater(change: () => void): void {
    if (!this.#closed) this.write(change).catch(() => setTimeout(() => this.writeLater(change), RETRY_MS).unref());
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

  /** Reads without waiting for the disk, for what is only passed on to a `read` or a `write`. */
  peek<T>(look: () => T): T {
    try {
      return look();
    } catch (error) {
      throw this.#explain(error);
    }
  }

  /** From inside a `write`: runs the action once that change is on the disk, and never if it is lost. */
  afterCommit(action: () => void): void {
    if (this.#changing === 0)
      throw new Error('afterCommit was called outside a write, where it has no commit to wait for.');
    this.#batch?.afterwards.push(action);
  }

  /** Resolves once all that has been deleted is gone from the disk too. It blocks the hub meanwhile. */
  async scrub({ rewrite }: { rewrite: boolean }): Promise<void> {
    let failure: unknown;
    await this.write(() => {
      const batch = this.#batch as Batch;
      const earlier = batch.scrub;
      batch.scrub = () => {
        earlier?.();
        try {
          scrub(this.#db, rewrite);
        } catch (error) {
          failure = error;
        }
      };
    });
    if (failure) throw failure;
  }

  /** False once the file or its log has been deleted, moved or replaced. SQLite itself would write on, to nobody. */
  isInPlace(): boolean {
    return this.#inodes.every(([path, inode]) => inodeOf(path) === inode);
  }

  /** For a database that is no longer in place: if it was only moved, it then holds all that was acknowledged. */
  abandon(): void {
    if (this.#db.inTransaction) this.#db.exec('ROLLBACK');
    emptyLog(this.#db);
  }

  /** An open transaction is dropped. Nobody has been told of it. */
  close(): void {
    this.#closed = true;
    this.#batch = undefined;
    this.#db.close();
    if (!this.#syncing) closeSync(this.#log);
  }

  #run<T>(change: () => T): T {
    this.#changing++;
    try {
      return change();
    } finally {
      this.#changing--;
    }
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
      if (!this.isInPlace()) throw unavailable(this.#file, 'it was deleted or moved', 'gone');
      this.#run(this.beforeCommit);
      this.sql('COMMIT').run();
    } catch (error) {
      this.#fail(error);
      return;
    }
    this.#batch = undefined;
    this.#syncing = batch;
    batch.scrub?.();
    fdatasync(this.#log, (error) => {
      if (this.#closed) return closeSync(this.#log);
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
    return fault ? unavailable(this.#file, error, fault) : (error as Error);
  }
}

function unavailable(file: string, cause: unknown, fault: keyof typeof ADVICE): SynapseError {
  const message = `Nothing was stored: cannot use the database ${file} (${messageOf(cause)}). ${ADVICE[fault]}`;
  return new SynapseError('STORE_UNAVAILABLE', message, { cause });
}

function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}

export function toJson(value: unknown): string | null {
  return value === null || value === undefined ? null : JSON.stringify(value);
}

export function fromJson<T>(text: string | null): T | null {
  return text === null ? null : JSON.parse(text);
}
