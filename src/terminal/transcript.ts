import type { IBufferLine, IDisposable, IMarker } from '@xterm/headless';
import type { Screen } from './screen.js';

// Rows are copied out in batches, well before the scrollback would drop them.
const BATCH_ROWS = 256;
const TAB_STOP = 8;
// Up, to an earlier line, to a place, and back to a saved place.
const MOVES = 'AFHfdu';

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
  readonly #keepsErased: boolean;
  /** The screen was cleared after all that is copied, so blank rows at its top are no output. */
  #cleared = false;

  /**
   * Starts with the line of `firstRow`. Stops a little after `limit` characters. Without `keepsErased`, a program that
   * clears the screen is taken to draw the same again.
   */
  constructor(screen: Screen, limit: number, { firstRow = screen.cursorRow, keepsErased = false } = {}) {
    const drawsOver = (): false => {
      this.overdrawn = true;
      return false;
    };
    const { xterm } = screen;
    this.#screen = screen;
    this.#limit = limit;
    this.#keepsErased = keepsErased;
    this.#firstChunk = screen.chunks;
    this.#mark(screen.lineStart(firstRow));
    this.#watchers = [
      xterm.onScroll(() => this.#scrolled()),
      xterm.parser.registerCsiHandler({ final: 'J' }, ([mode]) => {
        const { cursorX, cursorY } = xterm.buffer.active;
        if (mode === 2 || (!mode && cursorX + cursorY === 0)) this.#clearing();
        return this.#erasing(mode === 2 || mode === 3);
      }),
      xterm.parser.registerEscHandler({ final: 'c' }, () => this.#clearing()),
      xterm.parser.registerCsiHandler({ final: 'K' }, () => this.#erasing(false)),
      ...[...MOVES].map((final) => xterm.parser.registerCsiHandler({ final }, drawsOver)),
      ...[...'8M'].map((final) => xterm.parser.registerEscHandler({ final }, drawsOver)),
    ];
  }

  lines(): string[] {
    if (this.full) return this.#copied.slice(1).split('\n');
    const end = this.#endOfText(this.#screen.cursorRow + 1);
    return (this.#copied + this.#read(this.#firstRow(), end)).replace(/^\n/, '').split('\n');
  }

  dispose(): void {
    this.#start?.dispose();
    for (const watcher of this.#watchers) watcher.dispose();
  }

  /** It has reached its limit, and the rest is dropped. */
  get full(): boolean {
    return this.#copied.length > this.#limit + 2;
  }

  /** The row after the last that has text, or `least`. */
  #endOfText(least: number): number {
    let end = this.#screen.xterm.buffer.active.length;
    while (end > least && !this.#screen.row(end - 1)?.translateToString(true)) end--;
    return end;
  }

  #clearing(): false {
    if (!this.#keepsErased || this.#screen.xterm.buffer.active.type !== 'normal') return false;
    this.#copyUpTo(this.#endOfText(0));
    this.#start?.dispose();
    this.repainted = this.overdrawn = this.#cleared = true;
    return false;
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
    const text = this.#read(first, row);
    this.#copied += text;
    this.#cleared &&= text === '';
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
    return this.#cleared ? pieces.join('').replace(/^\n*(?=\n[^\n]|$)/, '') : pieces.join('');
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
