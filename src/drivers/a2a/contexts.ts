import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { writeAtomically } from '../../system/atomic-file.js';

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
    writeAtomically(this.#file, JSON.stringify([...this.#byThread]));
  }
}
