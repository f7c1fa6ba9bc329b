import type { IBufferLine, IDisposable, IMarker } from '@xterm/headless';
import type { Screen } from './screen.js';

// Rows are copied out in batches, well before the scrollback would drop them.
const BATCH_ROWS = 256;
const TAB_STOP = 8;

/** The text that a program prints from now on: unwrapped, and whole however far it scrolls. */
export class Transcript {
  /** The program has erased the start, so the text may hold older lines that it drew again. */
  repainted = false;
  /** The program has drawn over rows that it had finished, as a spinner or a progress bar does. */
  overdrawn = false;
  readonly #screen: Screen;
  readonly #limit: number;
  readonly #firstChunk: number;
  readonly #watchers: IDisposable[];
  /** The first row that has not been copied. A marker moves with its row through scrolling and resizing. */
  #start: IMarker | undefined;
  #copied = '';

  /** Starts with the line of `firstRow`. Stops a little after `limit` characters. */
  constructor(screen: Screen, limit: number, firstRow: number = screen.cursorRow) {
    const { xterm } = screen;
    this.#screen = screen;
    this.#limit = limit;
    this.#firstChunk = screen.chunks;
    this.#mark(screen.lineStart(firstRow));
    this.#watchers = [
      xterm.onScroll(() => this.#scrolled()),
      xterm.parser.registerCsiHandler({ final: 'J' }, ([mode]) => this.#erasing(mode === 2 || mode === 3)),
      xterm.parser.registerCsiHandler({ final: 'K' }, () => this.#erasing(false)),
      xterm.parser.registerCsiHandler({ final: 'A' }, () => {
        this.overdrawn = true;
        return false;
      }),
    ];
  }

  lines(): string[] {
    if (this.full) return this.#copied.slice(1).split('\n');
    const screen = this.#screen;
    const first = this.#firstRow();
    let last = screen.xterm.buffer.active.length - 1;
    while (last > screen.cursorRow && !screen.row(last)?.translateToString(true)) last--;
    return (this.#copied + this.#read(first, last + 1)).replace(/^\n/, '').split('\n');
  }

  dispose(): void {
    this.#start?.dispose();
    for (const watcher of this.#watchers) watcher.dispose();
  }

  /** It has reached its limit, and the rest is dropped. */
  get full(): boolean {
    return this.#copied.length > this.#limit + 2;
  }

  #firstRow(): number {
    const { baseY, type } = this.#screen.xterm.buffer.active;
    if (this.#start && !this.#start.isDisposed && type === 'normal') return this.#start.line;
    this.repainted = true;
    return baseY;
  }

  #mark(row: number): void {
    this.#start?.dispose();
    const normal = this.#screen.xterm.buffer.active.type === 'normal';
    this.#start = normal ? this.#screen.xterm.registerMarker(row - this.#screen.cursorRow) : undefined;
  }

  #scrolled(): void {
    const { baseY, type } = this.#screen.xterm.buffer.active;
    if (type !== 'normal') return;
    // After an erase, the text starts again with the row that has just left the top.
    if (!this.#start || this.#start.isDisposed) {
      this.repainted = true;
      this.#mark(Math.max(0, baseY - 1));
    } else if (baseY - this.#start.line >= BATCH_ROWS) {
      // A resize would move the rest of a line that is half copied, so only an endless line is split.
      const lineStart = this.#screen.lineStart(baseY);
      this.#copyUpTo(lineStart > this.#start.line ? lineStart : baseY);
    }
  }

  #erasing(wholeScreen: boolean): false {
    const screen = this.#screen;
    if (!this.#start || this.#start.isDisposed || screen.xterm.buffer.active.type !== 'normal') return false;
    if (wholeScreen) {
      this.repainted = this.overdrawn = true;
      this.#copyUpTo(screen.xterm.buffer.active.baseY);
    } else if (screen.cursorRow < this.#start.line) {
      this.repainted = this.overdrawn = true;
      this.#mark(screen.cursorRow);
    }
    return false;
  }

  #copyUpTo(row: number): void {
    const first = this.#firstRow();
    if (row <= first) return;
    this.#copied += this.#read(first, row);
    if (this.full) this.dispose();
    else this.#mark(row);
  }

  /** Each line comes with a line feed in front. */
  #read(from: number, to: number): string {
    const withTabs = this.#screen.lastChunkWithTab >= this.#firstChunk;
    const pieces: string[] = [];
    for (let index = from; index < to; index++) {
      const row = this.#screen.row(index);
      if (!row) break;
      const text = row.translateToString(true);
      pieces.push(row.isWrapped ? '' : '\n', withTabs && text.includes(' ') ? restoreTabs(row) : text);
    }
    return pieces.join('');
  }
}

/** A tab leaves cells that were never written, up to a tab stop. Spaces are written. */
function restoreTabs(row: IBufferLine): string {
  let text = '';
  let gap = '';
  let skipped = 0;
  for (let x = 0; x < row.length; x++) {
    const cell = row.getCell(x);
    if (cell?.getChars()) {
      text += gap + ' '.repeat(skipped) + cell.getChars();
      gap = '';
      skipped = 0;
    } else if (cell?.getWidth() === 1) {
      skipped++;
      if ((x + 1) % TAB_STOP === 0 || x + 2 === row.length) {
        gap += '\t';
        skipped = 0;
      }
    }
  }
  return text;
}
