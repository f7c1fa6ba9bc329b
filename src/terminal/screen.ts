import unicode11 from '@xterm/addon-unicode11';
import xterm, { type IBufferLine, type Terminal as Xterm } from '@xterm/headless';
import { Modes } from './modes.js';

export interface Size {
  cols: number;
  rows: number;
}

// About 1 MB when full. Replies do not depend on it: a Transcript copies rows out before they are dropped.
const SCROLLBACK_ROWS = 1000;
const TAB = 9;
const TAIL_BYTES = 1024;

/** What a person would see: a headless terminal that is always up to date with the bytes it was fed. */
export class Screen {
  readonly xterm: Xterm;
  readonly modes: Modes;
  title = '';
  /** Counts the chunks that it was fed. */
  chunks = 0;
  /** The cells do not remember a tab. */
  lastChunkWithTab = -1;
  #lastChunks: Uint8Array[] = [];

  constructor({ cols, rows }: Size) {
    this.xterm = new xterm.Terminal({
      cols,
      rows,
      scrollback: SCROLLBACK_ROWS,
      allowProposedApi: true,
      reflowCursorLine: true,
      // xterm logs bytes that it cannot parse to the console, which is the person's terminal.
      logLevel: 'off',
    });
    this.xterm.loadAddon(new unicode11.Unicode11Addon());
    this.xterm.unicode.activeVersion = '11';
    this.xterm.onTitleChange((title) => {
      this.title = title;
    });
    this.modes = new Modes(this.xterm);
    // zsh wraps its input by a space, which it then erases. xterm would forget that the row continues the one above.
    this.xterm.parser.registerCsiHandler({ final: 'K' }, () => {
      const row = this.xterm.buffer.active.cursorX === 0 ? this.row(this.cursorRow) : undefined;
      return row?.isWrapped === true && row.translateToString(true) === ' ';
    });
  }

  feed(bytes: Uint8Array): void {
    this.chunks++;
    this.#lastChunks = [...this.#lastChunks.slice(-3), bytes];
    if (bytes.includes(TAB)) this.lastChunkWithTab = this.chunks;
    // xterm parses on a timer, except right after input. Empty input makes it parse now.
    this.xterm.input('', true);
    this.xterm.write(bytes);
  }

  /** The end of the output as it was written, whatever the terminal made of it. */
  tail(): string {
    return Buffer.concat(this.#lastChunks.map((chunk) => chunk.subarray(-TAIL_BYTES)))
      .subarray(-TAIL_BYTES)
      .toString();
  }

  /** Text stands to the right of the cursor, or below it. */
  textAhead(): boolean {
    const { cursorX, length } = this.xterm.buffer.active;
    for (let y = this.cursorRow; y < length; y++)
      if (
        this.row(y)
          ?.translateToString(true, y === this.cursorRow ? cursorX : 0)
          .trim()
      )
        return true;
    return false;
  }

  /** The visible rows, top to bottom. */
  rows(): string[] {
    const { baseY } = this.xterm.buffer.active;
    return Array.from({ length: this.xterm.rows }, (_, y) => this.row(baseY + y)?.translateToString(true) ?? '');
  }

  text(): string {
    return this.rows()
      .map((row) => row.trimEnd())
      .join('\n')
      .trimEnd();
  }

  /** A row by its index in the buffer, scrollback included. */
  row(index: number): IBufferLine | undefined {
    const buffer = this.xterm.buffer.active;
    // The buffer is a ring: past its end it would start over.
    return index < buffer.length ? buffer.getLine(index) : undefined;
  }

  get cursorRow(): number {
    const buffer = this.xterm.buffer.active;
    return buffer.baseY + buffer.cursorY;
  }

  /** The first row of the unwrapped line that a row is part of. */
  lineStart(index: number): number {
    let first = index;
    while (first > 0 && this.row(first)?.isWrapped) first--;
    return first;
  }

  /** The whole unwrapped line that the cursor is on. */
  cursorLine(): string {
    let index = this.lineStart(this.cursorRow);
    let text = '';
    do text += this.row(index++)?.translateToString(true) ?? '';
    while (this.row(index)?.isWrapped);
    return text;
  }
}
