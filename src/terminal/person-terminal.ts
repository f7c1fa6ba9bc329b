import { spawnSync } from 'node:child_process';
import { SynapseError } from '../model/errors.js';
import type { Size } from './screen.js';

export const DEFAULT_SIZE: Size = { cols: 120, rows: 40 };

/** The real terminal of this process. Whatever way the process ends, it is left as it was found. */
export class PersonTerminal {
  /** Gives the sequence that undoes the modes which the program has set. */
  undoModes: () => string = () => '';
  #raw = false;

  /** `instead` says what to do where there is no terminal. */
  constructor(instead: string) {
    if (!process.stdin.isTTY || !process.stdout.isTTY)
      throw new SynapseError('NO_TERMINAL', `This needs a terminal. ${instead}`);
    // A terminal that has been closed fails every call, and SIGHUP follows.
    process.stdin.on('error', () => {});
    process.stdout.on('error', () => {});
    process.on('exit', () => this.restore());
  }

  get size(): Size {
    const { columns, rows } = process.stdout;
    return columns > 0 && rows > 0 ? { cols: columns, rows } : DEFAULT_SIZE;
  }

  listen(keys: (bytes: Buffer) => void, resized: (size: Size) => void): void {
    this.#enterRawMode();
    process.stdin.on('data', keys);
    process.stdout.on('resize', () => resized(this.size));
  }

  write(bytes: Uint8Array | string): void {
    process.stdout.write(bytes);
  }

  /** Stops this job as Ctrl+Z would, and returns when it is back in the foreground. */
  suspend(): void {
    process.stdin.setRawMode(false);
    process.kill(0, 'SIGTSTP');
    this.#enterRawMode();
    // The window may have changed meanwhile, and only the foreground job was told.
    process.kill(process.pid, 'SIGWINCH');
  }

  restore(): void {
    if (!this.#raw) return;
    this.#raw = false;
    this.write(this.undoModes());
    process.stdin.setRawMode(false).pause();
  }

  #enterRawMode(): void {
    this.#raw = true;
    process.stdin.setRawMode(true);
    // Node's raw mode still turns LF into CRLF, which would move a full-screen program's cursor.
    spawnSync('/bin/stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
  }
}
