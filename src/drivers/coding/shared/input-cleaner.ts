import type { LiveCli } from './live-cli.js';
import type { FramedMessage } from './message.js';
import type { CliTurn } from './turn.js';

// Claude Code puts an interrupted prompt back a frame after it reports that it is idle.
const PUT_BACK_MS = 300;
// A CLI on a busy machine may act on the erasing keys this late.
const LATE_MS = 10_000;

/** Takes text that is not the person's out of the input box. */
export class InputCleaner {
  /** From when the box may need clearing until it is clear. */
  busy = false;
  /** A message that was given up, and may still turn up in the box. */
  stray: FramedMessage | undefined;
  /** The last note. Codex can put a copy back in the box, a turn after a permission prompt cut across it. */
  lastNote: FramedMessage | undefined;
  readonly #live: LiveCli;
  /** The text that could not be erased. */
  #remains: string | undefined;

  constructor(live: LiveCli) {
    this.#live = live;
  }

  /** The box still holds what could not be erased, and nobody has touched it. */
  get stuck(): boolean {
    const { input } = this.#live;
    return input.hasLeftovers && input.box?.text === this.#remains;
  }

  afterCanceled(turn: CliTurn): void {
    void this.#clearIf(this.#promptPutBack(turn));
  }

  /** Claude Code puts back a prompt that a hook has refused. */
  afterRefused(message: FramedMessage): void {
    this.stray = message;
    void this.#clearIf(this.#live.input.shows(message));
  }

  /** For between turns. While `delivering`, a note in the box is no copy. */
  clearStray(delivering: boolean): void {
    const { input } = this.#live;
    if (this.busy) return;
    if (this.lastNote && !delivering && input.hasLeftovers && input.shows(this.lastNote)) {
      [this.stray, this.lastNote] = [this.lastNote, undefined];
    }
    if (!this.stray || !(input.shows(this.stray) || input.hasLeftovers)) return;
    this.stray = undefined;
    void this.#clearIf(true);
  }

  /** For when nothing is under way. */
  restoreMode(): void {
    const live = this.#live;
    if (this.busy || !live.vim.displaced) return;
    void this.#whileBusy(() => live.vim.restore(() => !live.closed && live.atBox()));
  }

  /** Whether the box holds the prompt of a canceled turn, and nothing that the person has typed since. */
  async #promptPutBack({ message, pressesAtEsc }: CliTurn): Promise<boolean> {
    const { terminal, input } = this.#live;
    const { presses } = terminal.keyboard;
    const putBack = (): boolean => (message ? input.shows(message) : pressesAtEsc === presses && !!input.box?.text);
    return (await terminal.until(putBack, PUT_BACK_MS)) && terminal.keyboard.presses === presses;
  }

  #clearIf(needed: boolean | Promise<boolean>): Promise<void> {
    const live = this.#live;
    const { input, terminal } = live;
    return this.#whileBusy(async () => {
      if (!(await needed) || live.closed || !live.atBox() || (await live.clearBox())) return;
      const gone = await terminal.until(() => live.closed || !input.hasLeftovers, LATE_MS);
      this.#remains = gone ? undefined : input.box?.text;
    });
  }

  async #whileBusy(work: () => Promise<void>): Promise<void> {
    this.busy = true;
    await work();
    this.busy = false;
    this.#live.wake();
  }
}
