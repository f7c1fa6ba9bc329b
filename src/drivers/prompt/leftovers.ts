import type { Terminal } from '../../terminal/terminal.js';

/** Gives up a search or half a key, and empties the line: in either mode of a line editor, and in line mode. */
export const CLEAR_LINE = '\x07\x0b\x15';

const END_SEQUENCE = '\x18';
const FRESH_LINE = '\x1b[0m\x1b[999;1H\r\n';
// Colours, modes and titles, as they stand in and around a prompt.
const TRIMMINGS = /\x1b\[(?:[\d;]*m|K|\?\d+[hl])|\x1b\][^\x07\x1b]*\x07/g;
const CONTROLS = /[\x00-\x06\x0e-\x1f]/;

/** What output has done to the terminal that would garble the next reply: modes, other letters, a misplaced cursor. */
export class Leftovers {
  readonly #terminal: Terminal;
  #ownModes: number[] = [];
  #ownTextAhead = false;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  /** The terminal is now as the program wants it at its prompt. */
  accept(): void {
    const { screen } = this.#terminal;
    this.#ownModes = screen.modes.changed();
    this.#ownTextAhead = screen.textAhead();
  }

  get found(): boolean {
    const { screen } = this.#terminal;
    return screen.modes.takeBack(this.#ownModes) !== '' || (!this.#ownTextAhead && screen.textAhead());
  }

  /** The last thing written was this prompt, but the screen does not show it so. */
  hide(prompt: string): boolean {
    const { screen } = this.#terminal;
    const written = screen.tail().replace(TRIMMINGS, '');
    const line = screen.cursorLine();
    if (prompt.trim() === '' || !written.endsWith(prompt) || line.trimEnd() === prompt.trimEnd()) return false;
    // After plain text it may be the end of a longer prompt.
    return !line.endsWith(prompt) || (prompt.trim().length > 1 && CONTROLS.test(written));
  }

  /** Puts the terminal back, and draws the text on a new line. */
  remove(text: string): void {
    const { modes } = this.#terminal.screen;
    this.#terminal.draw(END_SEQUENCE + modes.takeBack(this.#ownModes) + FRESH_LINE + text);
    modes.takenBack();
  }
}
