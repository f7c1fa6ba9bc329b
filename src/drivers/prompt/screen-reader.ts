import type { Profile } from '../../model/profile.js';
import type { Terminal } from '../../terminal/terminal.js';
import type { Sight } from './prompt-driver.js';
import { unframed } from './reply.js';
import { ScreenRules, type ScreenView } from './screen-rules.js';

// What bash and zsh show inside a command that the person has not finished.
const UNFINISHED =
  /^(?:(?:[bd]?quote|heredoc|pipe|cmd(?:and|or|subst)|cursh|subsh|for|while|if|then|else|case|function) ?)*> ?$/;

/** Says what a live screen shows, by a profile's rules and by what is known of its prompt. */
export class ScreenReader {
  readonly rules: ScreenRules;
  /** Once its prompt has been seen at the cursor, a line further up that looks like it is only output. */
  promptAtCursor = false;
  /** The latest prompt, without any output that stood in front of it on its line. */
  barePrompt = '';
  readonly #terminal: Terminal;
  readonly #lastPrompt: () => string;
  readonly #guessesPrompt: boolean;
  /** The rows of the person's latest draft that could be taken for a mention. */
  #drafts: string[] = [];
  #bordered = false;

  constructor(profile: Profile, terminal: Terminal, lastPrompt: () => string) {
    this.rules = new ScreenRules(profile);
    this.#terminal = terminal;
    this.#lastPrompt = lastPrompt;
    this.#guessesPrompt = (terminal.device.inShell ?? false) && profile.idle_regex === null;
  }

  /** `touched` says that the person may have typed since the prompt was last seen empty. */
  read(touched: boolean): Sight {
    const { rules } = this;
    const view = this.#view();
    const { line } = view;
    // Whatever a shell's command prints, it is not the shell's prompt.
    const inJob = this.#terminal.device.runsJob?.() ?? false;
    if (!rules.fullScreen && touched && !inJob && this.#drafted(line)) return { kind: 'draft' };
    const atCursor = !rules.fullScreen && rules.isPrompt(line);
    const prompted = rules.fullScreen
      ? rules.promptAnywhere(view)
      : atCursor || (!this.promptAtCursor && rules.promptAbove(view));
    const question = rules.question(view, prompted, this.#lastPrompt());
    if (question !== undefined) return { kind: 'dialog', text: question };
    if (inJob || rules.busy(view)) return { kind: 'busy' };
    if (rules.draft(view)) return { kind: 'draft' };
    if (!prompted) return { kind: 'unknown' };
    this.promptAtCursor ||= atCursor;
    return { kind: 'prompt', text: line };
  }

  /** Notes the prompt that an input is about to be typed at. */
  typingAt(line: string): void {
    if (this.barePrompt.trim() === '' || !line.endsWith(this.barePrompt)) this.barePrompt = line;
  }

  /** The line at the cursor does not end as the prompt did, so it may be output that has paused. */
  unfamiliar(): boolean {
    return this.promptAtCursor && !this.#terminal.screen.cursorLine().endsWith(this.barePrompt.slice(-2));
  }

  /** A full-screen program echoes input in a form of its own, so the box is the only place to learn it from. */
  noteDraft(): void {
    if (!this.rules.fullScreen) return;
    const rows = this.#terminal.screen.rows();
    this.#bordered ||= this.rules.showsBorders(rows);
    const box = this.rules.draftRows(rows, this.#bordered);
    if (box.length > 0) this.#drafts = box.flatMap((row) => /[@＠].+/.exec(unframed(row)) ?? []);
  }

  showsInput(line: string): boolean {
    return this.rules.isDraft(line) || this.#drafts.some((draft) => unframed(line).includes(draft));
  }

  /** A question is open, whatever prompt shows as well. */
  asks(): boolean {
    return this.rules.question(this.#view(), false, this.#lastPrompt()) !== undefined;
  }

  /** A shell asks for the rest of a command. */
  midCommand(): boolean {
    return this.#guessesPrompt && UNFINISHED.test(this.#terminal.screen.cursorLine());
  }

  spinning(): boolean {
    return this.rules.spinning(this.#view());
  }

  /** A draft may end like a prompt, as "fix <div>" does, or like a question. */
  #drafted(line: string): boolean {
    const known = this.#lastPrompt();
    if (known !== '' && line.startsWith(known)) return line.trimEnd() !== known.trimEnd();
    if (!this.#terminal.device.shared) return false;
    // In a pane, the person may have typed at a prompt that we never saw empty.
    if (this.midCommand()) return true;
    const afterOutput = known.trim().length > 1 && line.endsWith(known);
    return !afterOutput && this.rules.followsPrompt(line);
  }

  #view(): ScreenView {
    const { screen } = this.#terminal;
    const rows = screen.rows();
    const top = screen.lineStart(screen.cursorRow) - screen.xterm.buffer.active.baseY;
    return { rows, line: screen.cursorLine(), above: rows.slice(0, Math.max(top, 0)) };
  }
}
