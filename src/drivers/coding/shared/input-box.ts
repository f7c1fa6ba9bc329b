import { MESSAGE_MARK } from '../../../model/driver.js';
import type { Terminal } from '../../../terminal/terminal.js';
import type { CodingCli, LayoutReader } from './cli.js';
import type { FramedMessage } from './message.js';
import { readerOf, showsHeading, showsMessage } from './reading.js';
import { type Box, type CliView, viewer } from './view.js';

const CLEAR_MS = 2000;
const CLEAR_ROUNDS = 50;

/** A CLI's input box as it is now. */
export class LiveBox {
  reader: LayoutReader;
  /** The ways in which the CLI may draw itself, until one has shown an empty box. */
  #candidates: LayoutReader[];
  readonly #terminal: Terminal;
  readonly #layout: CodingCli['layout'];
  readonly #takeView: () => CliView;
  #seen: { chunks: number; view: CliView; box: Box | undefined } | undefined;
  #pressesWhenEmpty = 0;
  /** What the box held while it was being cleared, without spaces, until that has succeeded. */
  #erased = '';

  constructor(terminal: Terminal, layout: CodingCli['layout'], flat?: LayoutReader) {
    this.reader = readerOf(layout);
    this.#candidates = flat ? [this.reader, flat] : [];
    this.#terminal = terminal;
    this.#layout = layout;
    this.#takeView = viewer(terminal.screen);
  }

  get view(): CliView {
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
    return box.text === '' || (box.cursorAtStart && this.#untouched && this.#mayBeHint(box));
  }

  /** Notes that the box is empty now, or has just given up a prompt. */
  emptied(): void {
    this.#pressesWhenEmpty = this.#terminal.keyboard.presses;
  }

  shows(message: FramedMessage): boolean {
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

  /** Erases until the box is empty, with the person's keys held. Resolves to whether it is. */
  async clear(erase: () => void): Promise<boolean> {
    const terminal = this.#terminal;
    terminal.keyboard.hold();
    this.emptied();
    for (let round = 0; round < CLEAR_ROUNDS && this.box && !this.empty; round++) {
      const before = this.box.text;
      this.#erased += before.replace(/\s/g, '');
      erase();
      if (!(await terminal.until(() => this.box !== undefined && this.box.text !== before, CLEAR_MS))) break;
    }
    terminal.keyboard.unhold();
    if (this.empty) this.#erased = '';
    return this.empty;
  }

  /** The cursor can also stand in front of a command that was not taken, or of what erasing has spared. */
  #mayBeHint({ text }: Box): boolean {
    const [first = ''] = text.replace(/[^\S\n]/g, '').split('\n');
    const ours = first.startsWith('/') || text.includes(MESSAGE_MARK) || this.#erased.includes(first);
    return !ours && [...first].length > 1;
  }

  get #untouched(): boolean {
    return this.#terminal.keyboard.presses === this.#pressesWhenEmpty;
  }

  #chooseReader(view: CliView): void {
    const certain = this.#candidates.find((reader) => reader.box(view)?.text === '');
    this.reader = certain ?? this.#candidates.find((reader) => reader.box(view) ?? reader.dialog(view)) ?? this.reader;
    if (certain) this.#candidates = [];
  }

  #look(): { view: CliView; box: Box | undefined } {
    const { chunks } = this.#terminal.screen;
    if (this.#seen?.chunks !== chunks) {
      const view = this.#takeView();
      this.#chooseReader(view);
      this.#seen = { chunks, view, box: this.reader.box(view) };
    }
    return this.#seen;
  }
}
