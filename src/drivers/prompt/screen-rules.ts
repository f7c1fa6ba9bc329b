import { compilePattern, type Pattern } from '../../core/pattern.js';
import type { Profile } from '../../core/profile.js';
import { asksOnLine, isMenuEntry, showsMenu } from './questions.js';

const USUAL_PROMPT = /[>$#%❯›»]\s*$/;
const SPINNER = /^\s*[\u2800-\u28ff◐◓◑◒◴◷◶◵✢✳✶✻✽]/;
// Users' patterns take linear time, but the engine is slow: they see only the end of an endless line.
const LINE_CHARS = 2000;

/** The screen, as the rules need it. */
export interface View {
  rows: string[];
  /** The unwrapped line that the cursor is on. */
  line: string;
  /** The visible rows above that line. */
  above: string[];
}

/** A profile's patterns. Reading a screen with them is a pure function. */
export class ScreenRules {
  /** Its prompt never leaves the screen, so the cursor says nothing. */
  readonly fullScreen: boolean;
  readonly #idle: Pattern;
  readonly #ownIdle: boolean;
  readonly #busy: Pattern | undefined;
  readonly #dialog: Pattern | undefined;
  readonly #draft: Pattern | undefined;

  constructor({ idle_regex, busy_regex, dialog_regex, draft_regex }: Profile) {
    const compile = (source: string | null): Pattern | undefined =>
      source === null ? undefined : compilePattern(source);
    this.#idle = compile(idle_regex) ?? USUAL_PROMPT;
    this.#ownIdle = idle_regex !== null;
    this.#busy = compile(busy_regex);
    this.#dialog = compile(dialog_regex);
    this.#draft = compile(draft_regex);
    this.fullScreen = busy_regex !== null || draft_regex !== null;
  }

  isPrompt(line: string): boolean {
    const tail = line.slice(-LINE_CHARS);
    return this.#idle.test(tail) || this.#idle.test(tail.trimEnd());
  }

  /** A prompt that ends with a line feed, or spans lines. Only a profile's own pattern is trusted with that. */
  promptAbove({ above, line }: View): boolean {
    const last = above.findLast((row) => row.trim() !== '');
    if (!this.#ownIdle || last === undefined) return false;
    return this.isPrompt([...above, line].join('\n')) || (line === '' && this.isPrompt(last));
  }

  promptAnywhere({ rows }: View): boolean {
    return anywhere(this.#idle, rows);
  }

  busy({ rows }: View): boolean {
    return anywhere(this.#busy, rows);
  }

  draft({ rows }: View): boolean {
    return anywhere(this.#draft, rows);
  }

  /** The question that the screen asks. At a prompt, one that is still visible above has been answered. */
  question({ rows, line, above }: View, atPrompt: boolean, lastPrompt: string): string | undefined {
    if (asksOnLine(line) || (!this.fullScreen && this.#dialog?.test(line.slice(-LINE_CHARS)))) return line.trim();
    const lastInput = above.findLastIndex(
      (row) => lastPrompt !== '' && row.startsWith(lastPrompt) && !isMenuEntry(row),
    );
    const recent = this.fullScreen ? rows : rows.slice(lastInput + 1);
    const asked = (this.fullScreen || !atPrompt) && anywhere(this.#dialog, recent);
    return asked || (!atPrompt && showsMenu(recent))
      ? recent
          .map((row) => row.trim())
          .filter(Boolean)
          .join('\n')
      : undefined;
  }

  spinning({ above }: View): boolean {
    return above.slice(-3).some((row) => SPINNER.test(row));
  }
}

function anywhere(pattern: Pattern | undefined, rows: string[]): boolean {
  return pattern !== undefined && (rows.some((row) => pattern.test(row)) || pattern.test(rows.join('\n')));
}
