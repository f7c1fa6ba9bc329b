import type { IDisposable } from '@xterm/headless';
import type { Screen } from '../../terminal/screen.js';
import { Transcript } from '../../terminal/transcript.js';

const ALTERNATE_SCREEN_MODES = [47, 1047, 1049];
const ERASE_ALL = 2;

/** What one command prints, also when it starts or ends on the alternate screen, or passes through it. */
export class CommandOutput {
  usedAlternateScreen: boolean;
  readonly #screen: Screen;
  readonly #watchers: IDisposable[];
  #transcript: Transcript | undefined;
  /** The normal screen's part, while the alternate screen hides it. */
  #hidden: string[] = [];
  /** Where the output begins on the alternate screen. */
  #firstRow: number;

  constructor(screen: Screen, limit: number) {
    const { buffer, parser, onScroll } = screen.xterm;
    const normalRow = buffer.normal.baseY + buffer.normal.cursorY;
    this.#screen = screen;
    this.#firstRow = screen.cursorRow;
    this.usedAlternateScreen = this.#onAlternateScreen;
    if (!this.#onAlternateScreen) this.#transcript = new Transcript(screen, limit, { keepsErased: true });
    this.#watchers = [
      onScroll(() => this.#firstRow--),
      parser.registerCsiHandler({ prefix: '?', final: 'h' }, (modes) => {
        if (ALTERNATE_SCREEN_MODES.some((mode) => modes.includes(mode))) this.#entering();
        return false;
      }),
      parser.registerCsiHandler({ final: 'J' }, ([mode]) => {
        this.#firstRow = mode === ERASE_ALL ? 0 : Math.min(this.#firstRow, screen.cursorRow);
        return false;
      }),
      buffer.onBufferChange(() => {
        this.#transcript ??= new Transcript(screen, limit, { firstRow: normalRow, keepsErased: true });
      }),
    ];
  }

  lines(): string[] {
    if (!this.#onAlternateScreen) return this.#transcript?.lines() ?? [];
    const screen = this.#screen;
    const shown: string[] = [];
    for (let y = Math.max(0, this.#firstRow); y < screen.xterm.rows; y++) {
      const row = screen.row(y);
      shown.push((row?.isWrapped ? (shown.pop() ?? '') : '') + (row?.translateToString(true) ?? ''));
    }
    return [...this.#hidden, ...shown.slice(Math.max(0, shown.findIndex(Boolean)))];
  }

  dispose(): void {
    this.#transcript?.dispose();
    for (const watcher of this.#watchers) watcher.dispose();
  }

  get #onAlternateScreen(): boolean {
    return this.#screen.xterm.buffer.active.type === 'alternate';
  }

  #entering(): void {
    if (!this.#onAlternateScreen) this.#hidden = this.lines().filter((line, at, all) => line || at < all.length - 1);
    this.usedAlternateScreen = true;
    this.#firstRow = 0;
  }
}
