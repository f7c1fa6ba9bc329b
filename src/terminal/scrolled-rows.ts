import { rowsAbove } from './overlap.js';
import type { Terminal } from './terminal.js';

/** The text that passes through the alternate screen, which has no scrollback: pieced together frame by frame. */
export class ScrolledRows {
  /** The text has moved by more than a screen between two frames. */
  skipped = false;
  readonly dispose: () => void;
  readonly #gone: string[] = [];
  #room: number;
  #frame: string[];
  /** A frame that may be drawn only down to the cursor. The next one tells. */
  #doubtful: { frame: string[]; cursorY: number } | undefined;
  /** How many rows at the top stay in place. */
  #header = Number.POSITIVE_INFINITY;

  /** `textOf` picks the scrolling part of a screen, or gives undefined for a frame that is half drawn or covered. */
  constructor(terminal: Terminal, textOf: (rows: string[]) => string[] | undefined, limit: number) {
    const take = (): string[] | undefined => textOf(terminal.screen.rows().map((row) => row.trimEnd()));
    this.#room = limit;
    this.#frame = take() ?? [];
    this.dispose = terminal.onChange(() => {
      const frame = take();
      if (frame) this.#seen(frame, terminal.screen.xterm.buffer.active.cursorY);
    });
  }

  lines(): string[] {
    if (this.#doubtful) this.#next(this.#doubtful.frame);
    return [...this.#frame.slice(0, this.#header), ...this.#gone, ...this.#frame.slice(this.#header)];
  }

  /** A frame that arrives in pieces shows new rows above old ones, which would pass for scrolling. */
  #seen(frame: string[], cursorY: number): void {
    const last = this.#doubtful;
    const startedAgain = last?.frame.some((row, y) => y < last.cursorY && row !== frame[y]);
    if (last && startedAgain) this.#next(last.frame);
    const oldBelow = frame.every((row, y) => y <= cursorY || row === this.#frame[y]);
    if (cursorY < frame.length && oldBelow) this.#doubtful = { frame, cursorY };
    else this.#next(frame);
  }

  #next(frame: string[]): void {
    this.#doubtful = undefined;
    const earlier = this.#frame;
    this.#frame = frame;
    const changed = earlier.findIndex((row, y) => row !== frame[y]);
    // Text that only grows, or a status line that changes, leaves the upper rows as they were.
    if (changed < 0 || changed >= earlier.findLastIndex(Boolean) / 2 || this.#room < 0) return;
    const header = Math.min(this.#header, changed);
    const above = rowsAbove(earlier.slice(header), frame.slice(header));
    if (above?.length === 0) return;
    const gone = above ?? earlier.slice(header);
    this.skipped ||= above === undefined;
    this.#header = header;
    this.#gone.push(...gone);
    this.#room -= gone.join('\n').length;
  }
}
