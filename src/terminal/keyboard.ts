// A key's effect is on the screen well within this time, even when it draws nothing.
const QUIET_MS = 150;

// What a terminal sends by itself: answers to queries, focus changes, and the mouse.
const REPORTS =
  /\x1b(?:\[(?:[?>][\d;]*(?:[cun]|\$y)|[\d;]+(?:[Rnt]|\$y)|[IO]|<[\d;]+[Mm]|M[\s\S]{3})|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\))/g;
const ENDS_IN_TEXT = /^[^\x1b]*[^\x00-\x1f\x7f]$/;

/** The bytes hold no key: the terminal sent all of them by itself. */
export function isReport(bytes: Buffer): boolean {
  return bytes.toString('latin1').replace(REPORTS, '') === '';
}

/** The one way into a program's input. It keeps the person's keys and ours apart. */
export class Keyboard {
  /** Grows with every key of the person's, so that a driver can tell whether they typed since it last looked. */
  presses = 0;
  /** Grows when they press Esc alone, which leaves a line editor in a state that no screen shows. */
  escapes = 0;
  /** Hears the person's keys as they reach the program. */
  onKeys: (bytes: Buffer) => void = () => {};
  readonly #write: (data: string | Uint8Array) => void;
  readonly #changed: () => void;
  #held: Buffer[] = [];
  #holding = false;
  #awaitingEcho = false;
  #quiet: NodeJS.Timeout | undefined;

  constructor(write: (data: string | Uint8Array) => void, changed: () => void) {
    this.#write = write;
    this.#changed = changed;
  }

  /** True while the screen may not yet show what the person typed. */
  get inUse(): boolean {
    return this.#awaitingEcho || this.#quiet !== undefined;
  }

  /** Sends our own keys. */
  type(keys: string): void {
    this.#write(keys);
  }

  /** Takes bytes from the person's terminal. */
  press(bytes: Buffer): void {
    const keys = bytes.toString('latin1').replace(REPORTS, '');
    if (keys && this.#holding) {
      this.#held.push(bytes);
      return;
    }
    this.#write(bytes);
    if (!keys) return;
    this.presses++;
    if (keys.endsWith('\x1b')) this.escapes++;
    this.onKeys(bytes);
    this.#awaitingEcho = ENDS_IN_TEXT.test(keys);
    this.waitForQuiet();
  }

  /** Counts as in use for a moment more: keys typed ahead show only after the next prompt has. */
  waitForQuiet(): void {
    if (this.#quiet) {
      this.#quiet.refresh();
      return;
    }
    this.#quiet = setTimeout(() => {
      this.#quiet = undefined;
      this.#changed();
    }, QUIET_MS).unref();
    this.#changed();
  }

  /** The program has drawn something. */
  sawOutput(): void {
    this.#awaitingEcho = false;
  }

  /** Keeps the person's keys back while a message is typed. */
  hold(): void {
    this.#holding = true;
  }

  /** Lets new keys through. Those held so far wait for `flush`. */
  unhold(): void {
    this.#holding = false;
  }

  /** Sends the held keys on. Call it only with no dialog open: they were not meant for one. */
  flush(): void {
    if (this.#holding || this.#held.length === 0) return;
    const held = Buffer.concat(this.#held);
    this.#held = [];
    this.press(held);
  }
}
