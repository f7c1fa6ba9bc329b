// The terminal that a person sits at: a real PTY, and an emulator that answers the program's queries.
import { EventEmitter, once } from 'node:events';
import unicode11 from '@xterm/addon-unicode11';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { waitFor } from './waits.js';

export class PersonsWindow {
  readonly xterm = new xterm.Terminal({ cols: 100, rows: 32, allowProposedApi: true, logLevel: 'off' });
  readonly pty;
  /** Resolves to the exit code. */
  readonly exited: Promise<number>;
  /** Everything that the program has written. */
  raw = '';
  #changes = new EventEmitter();
  #ended = false;

  constructor(command: string, args: string[], options: { env: Record<string, string>; cwd: string }) {
    this.xterm.loadAddon(new unicode11.Unicode11Addon());
    this.xterm.unicode.activeVersion = '11';
    this.pty = spawn(command, args, { ...options, cols: this.xterm.cols, rows: this.xterm.rows });
    this.xterm.onData((answer) => this.type(answer));
    this.pty.onData((data) => {
      this.raw += data;
      this.xterm.write(data, () => this.#changes.emit('change'));
    });
    this.exited = new Promise((resolve) => {
      this.pty.onExit(({ exitCode }) => {
        this.#ended = true;
        this.xterm.write('', () => resolve(exitCode));
      });
    });
  }

  type(keys: string | Buffer) {
    if (!this.#ended) this.pty.write(keys);
  }

  paste(text: string) {
    this.type(`\x1b[200~${text}\x1b[201~`);
  }

  resize(cols: number, rows: number) {
    this.xterm.resize(cols, rows);
    this.pty.resize(cols, rows);
  }

  /** The visible rows. */
  screen() {
    const buffer = this.xterm.buffer.active;
    const row = (y: number) => buffer.getLine(buffer.baseY + y).translateToString(true);
    return Array.from({ length: this.xterm.rows }, (_, y) => row(y))
      .join('\n')
      .trimEnd();
  }

  /** Resolves to the screen once it shows this. */
  shows(wanted: string | RegExp) {
    return waitFor(
      wanted,
      () => `\n${this.screen()}`,
      () => this.#untilShown(wanted),
    );
  }

  async #untilShown(wanted: string | RegExp) {
    const found = () => (typeof wanted === 'string' ? this.screen().includes(wanted) : wanted.test(this.screen()));
    while (!found()) {
      const ended = await Promise.race([once(this.#changes, 'change').then(() => false), this.exited.then(() => true)]);
      if (ended && !found()) throw new Error(`The program ended without showing ${wanted}:\n${this.screen()}`);
    }
    return this.screen();
  }

  /** Hangs up as a real terminal does. Bash can miss a SIGHUP alone while it draws its prompt. */
  async close() {
    if (!this.#ended) this.pty.destroy();
    await this.exited;
  }
}
