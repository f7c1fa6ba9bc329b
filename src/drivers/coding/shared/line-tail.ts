import { closeSync, type FSWatcher, openSync, readSync, unwatchFile, watch, watchFile } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

const CHUNK = Buffer.allocUnsafe(64 * 1024);
const POLL_MS = 100;

/** Follows a file that another process appends lines to. */
export class LineTail {
  readonly path: string;
  readonly #grew: () => void;
  readonly #decoder = new StringDecoder();
  #fd: number | undefined;
  #watcher: FSWatcher | undefined;
  #unfinished = '';
  #closed = false;

  constructor(path: string, grew: () => void) {
    this.path = path;
    this.#grew = () => this.#closed || grew();
    try {
      this.#watcher = watch(path, { persistent: false }, this.#grew).on('error', () => this.#poll());
    } catch {
      // The file is not there yet, or the user has no inotify watch left.
      this.#poll();
    }
  }

  /** The whole lines that were added since the last call. */
  *read(): Generator<string> {
    for (let text = this.#next(); text !== undefined; text = this.#next()) {
      const lines = text.split('\n');
      lines[0] = this.#unfinished + lines[0];
      this.#unfinished = lines.pop() ?? '';
      yield* lines;
    }
  }

  close(): void {
    this.#closed = true;
    this.#watcher?.close();
    unwatchFile(this.path, this.#grew);
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  #poll(): void {
    watchFile(this.path, { persistent: false, interval: POLL_MS }, this.#grew);
  }

  #next(): string | undefined {
    if (this.#closed) return undefined;
    try {
      this.#fd ??= openSync(this.path, 'r');
      const length = readSync(this.#fd, CHUNK);
      return length > 0 ? this.#decoder.write(CHUNK.subarray(0, length)) : undefined;
    } catch {
      return undefined;
    }
  }
}

/** Another program's JSON object. What is not one reads as an object with no fields. */
export function parseRecord<Fields>(text: string): Partial<Fields> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}
