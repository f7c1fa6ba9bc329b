import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const MOST_THREADS = 1000;

/** The remote context of each recent thread. It is kept in a file, so that a restart does not end a conversation. */
export class Contexts {
  readonly #file: string;
  readonly #byThread: Map<string, string>;

  constructor(file: string) {
    this.#file = file;
    this.#byThread = new Map(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : []);
  }

  of(threadId: string): string | undefined {
    return this.#byThread.get(threadId);
  }

  keep(threadId: string, contextId: string): void {
    this.#byThread.delete(threadId);
    this.#byThread.set(threadId, contextId);
    for (const oldest of [...this.#byThread.keys()].slice(0, -MOST_THREADS)) this.#byThread.delete(oldest);
    mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
    writeFileSync(`${this.#file}.new`, JSON.stringify([...this.#byThread]), { mode: 0o600, flush: true });
    renameSync(`${this.#file}.new`, this.#file);
  }
}
