import type { TokenRight } from '../model/tokens.js';
import type { Database } from './database.js';

export interface TokenScope {
  /** As the person wrote them. */
  words: string[];
  /** The agents among those words. The rest are units and groups, whose members may change. */
  agentKeys: number[];
  sets: string[];
  rights: TokenRight[];
  requestsPerMinute: number;
}

export interface TokenRecord extends TokenScope {
  id: string;
  name: string;
  createdAt: number;
}

type Row = Pick<TokenRecord, 'id' | 'name' | 'createdAt'> & { scope: string };

const SELECT = 'SELECT id, name, createdAt, scope FROM tokens';
const toRecord = ({ scope, ...row }: Row): TokenRecord => ({ ...row, ...JSON.parse(scope) });

export class TokenTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  add({ id, name, createdAt, ...scope }: TokenRecord, hash: string): void {
    this.#db
      .sql('INSERT INTO tokens (id, name, hash, scope, createdAt) VALUES (?, ?, ?, ?, ?)')
      .run(id, name, hash, JSON.stringify(scope), createdAt);
  }

  all(): TokenRecord[] {
    return this.#db.sql<Row>(`${SELECT} ORDER BY createdAt`).all().map(toRecord);
  }

  by(column: 'id' | 'hash', value: string): TokenRecord | undefined {
    const row = this.#db.sql<Row>(`${SELECT} WHERE ${column} = ?`).get(value);
    return row && toRecord(row);
  }

  remove(id: string): void {
    this.#db.sql('DELETE FROM tokens WHERE id = ?').run(id);
  }
}
