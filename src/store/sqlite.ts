// The binding has the API of `node:sqlite`, which Node 20 lacks. docs/architecture.md says why it is this one.
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';

const FAULTS: Record<number, Fault> = { 5: 'locked', 6: 'locked', 11: 'corrupt', 26: 'corrupt' };
/** A quoted string is matched too, so that a `?` or `@` in it is passed over. */
const PARAMETER = /'[^']*'|\?|@\w+/g;

type Fault = 'locked' | 'corrupt' | 'other';

/** What SQLite complains of, or undefined for an error that is not SQLite's. */
export function sqliteFault(error: unknown): Fault | undefined {
  const code = (error as { errcode?: unknown } | undefined)?.errcode;
  return typeof code === 'number' ? (FAULTS[code & 0xff] ?? 'other') : undefined;
}

/** One open SQLite file. */
export class Connection {
  readonly file: string;
  readonly #db: DatabaseSyncInstance;

  /** `timeout` is how many milliseconds to wait for another process's lock. */
  constructor(file: string, options: { timeout: number; readOnly?: boolean }) {
    this.file = file;
    this.#db = new DatabaseSync(file, { ...options, allowUnknownNamedParameters: true });
  }

  get inTransaction(): boolean {
    return this.#db.isTransaction;
  }

  exec(sql: string): void {
    this.#db.exec(sql);
  }

  prepare<Row = unknown>(sql: string): Statement<Row> {
    return new Statement(this.#db, sql);
  }

  close(): void {
    if (this.#db.isOpen) this.#db.close();
  }
}

/** Takes values for its `?`s, alone or in arrays, or else one object for its `@name`s. */
export class Statement<Row> {
  readonly #db: DatabaseSyncInstance;
  readonly #sql: string;
  readonly #prepared: StatementSyncInstance;
  #shape: 'object' | 'array' | 'first column' = 'object';

  constructor(db: DatabaseSyncInstance, sql: string) {
    this.#db = db;
    this.#sql = sql;
    this.#prepared = db.prepare(sql);
  }

  /** From now on, a row is its first column. */
  pluck(): this {
    this.raw().#shape = 'first column';
    return this;
  }

  /** From now on, a row is an array. */
  raw(): this {
    if (this.#shape === 'object') this.#prepared.setReturnArrays(true);
    this.#shape = 'array';
    return this;
  }

  run(...given: unknown[]): { changes: number; lastInsertRowid: number } {
    const values = flatten(given);
    return this.#for(values).run(...values) as { changes: number; lastInsertRowid: number };
  }

  get(...given: unknown[]): Row | undefined {
    const values = flatten(given);
    const row = this.#for(values).get(...values);
    return this.#shape === 'first column' ? row?.[0] : row;
  }

  all(...given: unknown[]): Row[] {
    const values = flatten(given);
    const rows = this.#for(values).all(...values);
    return this.#shape === 'first column' ? rows.map((row) => row[0]) : rows;
  }

  *iterate(...given: unknown[]): IterableIterator<Row> {
    const values = flatten(given);
    for (const row of this.#for(values).iterate(...values)) yield this.#shape === 'first column' ? row[0] : row;
  }

  /**
   * The statement to run with these values. The binding cuts a string at its first NUL, so such a string is replaced
   * with its bytes, for a statement that makes them text again.
   */
  #for(values: unknown[]): StatementSyncInstance {
    const named = isNamed(values[0]) ? values[0] : undefined;
    if (!(named ? Object.values(named) : values).some(hasNul)) return this.#prepared;

    const bound: Record<string, unknown> = { ...(named ?? values) };
    let position = 0;
    const statement = this.#db.prepare(
      this.#sql.replace(PARAMETER, (word) =>
        !word.startsWith("'") && hasNul(bound[word === '?' ? position++ : word.slice(1)])
          ? `CAST(${word} AS TEXT)`
          : word,
      ),
    );
    statement.setReturnArrays(this.#shape !== 'object');
    for (const [key, value] of Object.entries(bound)) if (hasNul(value)) bound[key] = Buffer.from(value);
    Object.assign(values, named ? [bound] : bound);
    return statement;
  }
}

/** Spelled out, because `flat` and `concat` take as long as a small insert. */
function flatten(given: unknown[]): unknown[] {
  const values: unknown[] = [];
  for (const value of given) {
    if (Array.isArray(value)) for (const each of value) values.push(each);
    else values.push(value);
  }
  return values;
}

function isNamed(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !ArrayBuffer.isView(value);
}

function hasNul(value: unknown): value is string {
  return typeof value === 'string' && value.includes('\0');
}
