import { hasCode } from '../../model/errors.js';
import { isFullScreen, type Profile } from '../../model/profile.js';
import { compilePattern, type Pattern, SLOW_PATTERN } from '../../parsing/pattern.js';
import { asksOnLine, isMenuEntry, showsMenu } from './questions.js';

// "50%" is progress, and "host1% " a prompt.
const USUAL_PROMPT = /(?:[>$#❯›»]|(?<![\d.] ?)%|(?<=[a-z]\d{1,9} ?)%)\s*$/i;
const RULE = /^[\s─━═╌╭╮╰╯┌┐└┘▀▄-]*$/;
// A border may carry a label.
const BORDER = /^\s*(?:[─━═╌╭╰┌└▀▄]{3}|-{8})/;
// A first frame: a spinner's glyph at either end, or words that trail off.
const SPINNER =
  /^\s*[\u2800-\u28ff▖▘▝▗◐◓◑◒◴◷◶◵◜◝◞◟✢✳✶✻✽⏳⌛]|^\s*[|/\\] [^|]+$|^[^|]+ [|/\\\u2800-\u28ff]\s*$|\p{L}(?:…|\.{3})\s*$/u;
// Users' patterns take linear time, but the engine is slow: they see only the end of an endless line.
const LINE_CHARS = 2000;
// The person's keys wait while a pattern runs.
const TIME_LIMIT_MS = 100;

/** The screen, as the rules need it. */
export interface ScreenView {
  rows: string[];
  /** The unwrapped line that the cursor is on. */
  line: string;
  /** The visible rows above that line. */
  above: string[];
}

/** A profile's patterns. Reading a screen with them is a pure function. */
export class ScreenRules {
  readonly fullScreen: boolean;
  readonly #idle: Pattern;
  readonly #ownIdle: boolean;
  readonly #busy: Pattern | undefined;
  readonly #dialog: Pattern | undefined;
  readonly #draft: Pattern | undefined;

  constructor(profile: Profile) {
    const { idle_regex, busy_regex, dialog_regex, draft_regex } = profile;
    this.#idle = compile(idle_regex) ?? USUAL_PROMPT;
    this.#ownIdle = idle_regex !== null;
    this.#busy = compile(busy_regex);
    this.#dialog = compile(dialog_regex);
    this.#draft = compile(draft_regex);
    this.fullScreen = isFullScreen(profile);
  }

  isPrompt(line: string): boolean {
    const tail = line.slice(-LINE_CHARS);
    return this.#idle.test(tail) || this.#idle.test(tail.trimEnd());
  }

  isDraft(line: string): boolean {
    return this.#draft?.test(line.slice(-LINE_CHARS)) ?? false;
  }

  /** The line opens with a prompt, and goes on with something else. */
  followsPrompt(line: string): boolean {
    const start = line.slice(0, LINE_CHARS);
    return [...start.matchAll(/\s(?=\S)/g)].some(({ index }) => this.isPrompt(start.slice(0, index + 1)));
  }

  /**
   * The lines above the last prompt or input box, without its border. Undefined when there is none, or when a
   * `bordered` box has lost its top border: what covers it is no part of the conversation.
   */
  abovePrompt(lines: string[], bordered = false): string[] | undefined {
    const at = this.#inputRow(lines);
    const over = lines[at - 1] ?? '';
    if (at < 0 || (bordered && !BORDER.test(over))) return undefined;
    const ruled = this.fullScreen && over.trim() && RULE.test(over);
    return lines.slice(0, ruled ? at - 1 : at);
  }

  /** An empty input box shows, with a border above and below. */
  showsBorders(rows: string[]): boolean {
    const at = this.#emptyInputRow(rows);
    return BORDER.test(rows[at - 1] ?? '') && BORDER.test(rows[at + 1] ?? '');
  }

  /**
   * The rows of the input box, when it holds a draft. In a half-drawn frame an old input and its reply look the
   * same, so a `bordered` box counts only with both borders.
   */
  draftRows(rows: string[], bordered: boolean): string[] {
    const top = this.#inputRow(rows);
    if (!this.isDraft(rows[top] ?? '')) return [];
    const end = rows.findIndex((row, y) => y > top && (bordered ? BORDER : RULE).test(row));
    if (bordered && (end < 0 || !BORDER.test(rows[top - 1] ?? ''))) return [];
    return rows.slice(top, end < 0 ? undefined : end);
  }

  /** A prompt that ends with a line feed, or spans lines. Only a profile's own pattern is trusted with that. */
  promptAbove({ above, line }: ScreenView): boolean {
    const last = above.findLast((row) => row.trim() !== '');
    if (!this.#ownIdle || last === undefined) return false;
    return this.isPrompt([...above, line].join('\n')) || (line === '' && this.isPrompt(last));
  }

  promptAnywhere({ rows }: ScreenView): boolean {
    return anywhere(this.#idle, rows);
  }

  busy({ rows }: ScreenView): boolean {
    return anywhere(this.#busy, rows);
  }

  /** The conversation may show old inputs just as the box shows a draft, so an empty prompt further down wins. */
  draft({ rows }: ScreenView): boolean {
    const emptyAt = this.#emptyInputRow(rows);
    const echoOnly = emptyAt > rows.findLastIndex((row) => this.isDraft(row)) && rows.some((row) => this.isDraft(row));
    return !echoOnly && anywhere(this.#draft, rows);
  }

  /** The question that the screen asks. At a prompt, one that is still visible above has been answered. */
  question({ rows, line, above }: ScreenView, atPrompt: boolean, lastPrompt: string): string | undefined {
    const asksAtCursor = this.fullScreen
      ? asksOnLine(line) && !this.isDraft(line)
      : asksOnLine(line) || this.#dialog?.test(line.slice(-LINE_CHARS));
    if (asksAtCursor && !this.fullScreen) return line.trim();
    const lastInput = above.findLastIndex(
      (row) => lastPrompt !== '' && row.startsWith(lastPrompt) && !isMenuEntry(row),
    );
    const recent = this.fullScreen ? rows : rows.slice(lastInput + 1);
    const asked = asksAtCursor || ((this.fullScreen || !atPrompt) && anywhere(this.#dialog, recent));
    return asked || (!atPrompt && showsMenu(recent))
      ? recent
          .map((row) => row.trim())
          .filter(Boolean)
          .join('\n')
      : undefined;
  }

  spinning({ above }: ScreenView): boolean {
    return above.slice(-3).some((row) => SPINNER.test(row));
  }

  #inputRow(rows: string[]): number {
    return rows.findLastIndex((row) => this.isPrompt(row) || this.isDraft(row));
  }

  #emptyInputRow(rows: string[]): number {
    return rows.findLastIndex((row) => this.isPrompt(row) && !this.isDraft(row));
  }
}

/** A pattern that runs out of time does not match. */
function compile(source: string | null): Pattern | undefined {
  if (source === null) return undefined;
  const pattern = compilePattern(source, { timeLimit: TIME_LIMIT_MS });
  return {
    test(text) {
      try {
        return pattern.test(text);
      } catch (error) {
        if (hasCode(error, SLOW_PATTERN)) return false;
        throw error;
      }
    },
  };
}

function anywhere(pattern: Pattern | undefined, rows: string[]): boolean {
  return pattern !== undefined && (rows.some((row) => pattern.test(row)) || pattern.test(rows.join('\n')));
}
