import type { Terminal } from '../../terminal/terminal.js';
import { KEYS } from '../../terminal/typing.js';
import type { CodingCli, Reader } from './cli.js';
import type { Message } from './message.js';
import { type Box, readerOf, showsHeading, showsMessage } from './reading.js';
import { type View, viewer } from './view.js';

const CLEAR_MS = 2000;
const CLEAR_ROUNDS = 50;
// Ctrl+U takes a row and Backspace its line break. Ctrl+C would take all, but a second one soon after quits the CLI.
const CLEAR_ROW = `${KEYS['ctrl-u']}\x7f`;
const ROWS_PER_ROUND = 40;

/** A CLI's input box as it is now. */
export class LiveBox {
  readonly reader: Reader;
  readonly #terminal: Terminal;
  readonly #layout: CodingCli['layout'];
  readonly #takeView: () => View;
  #seen: { chunks: number; view: View; box: Box | undefined } | undefined;
  #pressesWhenEmpty = 0;

  constructor(terminal: Terminal, layout: CodingCli['layout']) {
    this.reader = readerOf(layout);
    this.#terminal = terminal;
    this.#layout = layout;
    this.#takeView = viewer(terminal.screen);
  }

  get view(): View {
    return this.#look().view;
  }

  /** Undefined while a dialog or a menu has the keyboard, and for a moment during a redraw. */
  get box(): Box | undefined {
    return this.#look().box;
  }

  get empty(): boolean {
    const { box } = this;
    if (!box || box.otherMode) return false;
    // Without colours a hint is not dim. But only the person's keys put the cursor in front of a draft.
    return box.text === '' || (box.cursorAtStart && this.#untouched);
  }

  /** Notes that the box is empty now, or has just given up a prompt. */
  emptied(): void {
    this.#pressesWhenEmpty = this.#terminal.keyboard.presses;
  }

  shows(message: Message): boolean {
    const { box } = this;
    if (!box || box.otherMode) return false;
    // Wide characters can garble a row. With no key of the person's since the box was empty, the rest is ours too.
    return showsMessage(box, message, this.#layout) || (this.#untouched && showsHeading(box, message.heading));
  }

  /** Whether the box has text that the person did not type. */
  get hasLeftovers(): boolean {
    return this.box !== undefined && !this.box.otherMode && !this.empty && this.#untouched;
  }

  /** Whether the box has text that the person may have typed, or is in a mode of theirs. */
  get hasDraft(): boolean {
    return this.box !== undefined && !this.empty && !this.hasLeftovers;
  }

  /** Deletes what is in the box, with the person's keys held. Resolves to whether it is empty. */
  async clear(): Promise<boolean> {
    const terminal = this.#terminal;
    terminal.keyboard.hold();
    this.emptied();
    for (let round = 0; round < CLEAR_ROUNDS && this.box && !this.empty; round++) {
      const before = this.box.text;
      terminal.keyboard.type((this.#layout.clearRow ?? CLEAR_ROW).repeat(ROWS_PER_ROUND));
      if (!(await terminal.until(() => this.box !== undefined && this.box.text !== before, CLEAR_MS))) break;
    }
    terminal.keyboard.unhold();
    return this.empty;
  }

  get #untouched(): boolean {
    return this.#terminal.keyboard.presses === this.#pressesWhenEmpty;
  }

  #look(): { view: View; box: Box | undefined } {
    const { chunks } = this.#terminal.screen;
    if (this.#seen?.chunks !== chunks) {
      const view = this.#takeView();
      this.#seen = { chunks, view, box: this.reader.box(view) };
    }
    return this.#seen;
  }
}
