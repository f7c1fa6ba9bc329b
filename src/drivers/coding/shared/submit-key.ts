import type { LiveCli } from './live-cli.js';

// Gemini CLI takes one early Enter for a part of the paste.
const LINES_ADDED = 3;

/** Presses Enter, or the user's key in its place, for one message, and tells what that has done to the box. */
export class SubmitKey {
  readonly #live: LiveCli;
  /** The cursor's row at each press. */
  readonly #rows: number[] = [];

  constructor(live: LiveCli) {
    this.#live = live;
  }

  press(): void {
    this.#rows.push(this.#cursorRow);
    this.#live.act('submit');
  }

  get pressed(): boolean {
    return this.#rows.length > 0;
  }

  /** The last press has put a line break in the box. */
  get addedLine(): boolean {
    return this.#cursorRow > (this.#rows.at(-1) ?? 0);
  }

  /** So many presses have each added a line that the key must be bound to that. */
  get onlyAddsLines(): boolean {
    return this.#rows.filter((row, at) => row - 1 === this.#rows[at - 1]).length >= LINES_ADDED;
  }

  get #cursorRow(): number {
    return this.#live.input.box?.cursorLine ?? 0;
  }
}
