import { isReport } from '../terminal/keyboard.js';
import { DEFAULT_SIZE } from '../terminal/person-terminal.js';
import type { Size } from '../terminal/screen.js';
import type { Terminal } from '../terminal/terminal.js';

/** A real terminal that shows the agent: the one that it was started in, or an attached one. */
export interface Viewer {
  size: Size;
  write(bytes: Uint8Array | string): void;
}

/** Joins the viewers, who come and go, to the program, which may be restarted. The newest viewer sets the size. */
export class Display {
  size: Size = DEFAULT_SIZE;
  terminal: Terminal | undefined;
  readonly #viewers = new Set<Viewer>();
  /** Keys typed before the program has started. */
  readonly #early: Buffer[] = [];
  #resizeProgram: (size: Size) => void = () => {};

  connect(terminal: Terminal, resizeProgram: (size: Size) => void): void {
    this.#write(this.undoModes());
    this.terminal = terminal;
    this.#resizeProgram = resizeProgram;
    terminal.watched = this.#viewers.size > 0;
    terminal.showToViewers = (bytes) => this.#write(bytes);
    for (const bytes of this.#early.splice(0)) this.press(bytes);
  }

  /** The person sees it first. */
  show(bytes: Buffer): void {
    this.#write(bytes);
    this.terminal?.show(bytes);
  }

  press(bytes: Buffer): void {
    if (!this.terminal) this.#early.push(bytes);
    else if (isReport(bytes)) this.terminal.onReport(bytes);
    else this.terminal.keyboard.press(bytes);
  }

  add(viewer: Viewer): void {
    this.#viewers.add(viewer);
    this.fit();
  }

  remove(viewer: Viewer): void {
    this.#viewers.delete(viewer);
    this.fit();
  }

  /** Call it when a viewer's size has changed. */
  fit(): void {
    const size = [...this.#viewers].at(-1)?.size ?? this.size;
    if (this.terminal) this.terminal.watched = this.#viewers.size > 0;
    if (size.cols === this.size.cols && size.rows === this.size.rows) return;
    this.size = size;
    this.terminal?.screen.xterm.resize(size.cols, size.rows);
    this.#resizeProgram(size);
  }

  undoModes(): string {
    return this.terminal?.screen.modes.undo() ?? '';
  }

  #write(bytes: Uint8Array | string): void {
    if (bytes.length > 0) for (const viewer of this.#viewers) viewer.write(bytes);
  }
}
