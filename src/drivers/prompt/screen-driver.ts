import type { DriverEvents } from '../../core/driver.js';
import { taskError } from '../../core/task.js';
import type { Terminal } from '../../terminal/terminal.js';
import { Transcript } from '../../terminal/transcript.js';
import { KEYS, submit } from '../../terminal/typing.js';
import type { RunContext } from '../terminal-driver.js';
import { lineBox, PACE } from './line-box.js';
import { PromptDriver, type Sight } from './prompt-driver.js';
import { joinLines, replyBetween, withoutPrompt } from './reply.js';
import { ScreenRules, type View } from './screen-rules.js';

// A program that animates may show its prompt between two frames, so its screen must be still for longer.
const ANIMATED_SETTLE_MS = 1200;
// Outside a turn, a still screen without a prompt is taken to want a person after this long.
const UNKNOWN_MS = 2000;
const BLANK_START_MS = 10_000;
const CONTINUATION = /(\.\.\.|[>|])\s*$/;

/** One submitted input, from the prompt that took it to the next. */
interface Step {
  input: string;
  prompt: string;
  before: string[];
  transcript: Transcript;
  submitted: boolean;
  echoed: boolean;
}

/** A program whose prompt is known by its look, once the screen is still. */
export class ScreenDriver extends PromptDriver {
  readonly #rules: ScreenRules;
  #inputs: string[] = [];
  #replies: string[] = [];
  #step: Step | undefined;
  #changedAt = performance.now();
  #timer: NodeJS.Timeout | undefined;
  #lookAt = Number.POSITIVE_INFINITY;
  /** Once its prompt has been seen at the cursor, a line further up that looks like it is only output. */
  #promptAtCursor = false;

  constructor(context: RunContext, terminal: Terminal, events: DriverEvents) {
    super(context, terminal, events);
    this.#rules = new ScreenRules(this.profile);
    terminal.onChange(() => {
      this.#changedAt = performance.now();
      if (this.sight.kind === 'prompt' && terminal.keyboard.inUse) this.see({ kind: 'draft' });
      this.#lookIn(this.profile.settle_ms);
    });
    this.#lookIn(BLANK_START_MS);
  }

  protected atEmptyPrompt(): boolean {
    return this.#read(this.#view()).kind === 'prompt';
  }

  protected submit(inputs: string[]): void {
    this.#inputs = inputs;
    this.#replies = [];
    void this.#typeNext();
  }

  protected replySoFar(atPrompt = false): string {
    const step = this.#step;
    if (!step) return joinLines(this.#replies);
    const all = step.transcript.lines();
    const lines = atPrompt && !step.transcript.full ? this.#withoutInputBox(all, step.prompt) : all;
    const reply = replyBetween({ ...step, lines, before: step.transcript.repainted ? step.before : undefined });
    return joinLines([...this.#replies, reply].filter(Boolean));
  }

  #withoutInputBox(lines: string[], prompt: string): string[] {
    const { screen } = this.terminal;
    if (this.#promptAtCursor && !this.#rules.fullScreen) {
      const below =
        screen
          .rows()
          .slice(screen.xterm.buffer.active.cursorY + 1)
          .findLastIndex(Boolean) + 1;
      return withoutPrompt(lines.slice(0, lines.length - below), prompt);
    }
    const at = lines.findLastIndex((line) => this.#rules.isPrompt(line));
    return at < 0 ? lines : lines.slice(0, at);
  }

  async #typeNext(): Promise<void> {
    const { terminal, turn } = this;
    if (!turn) return;
    const { screen, keyboard } = terminal;
    const first = this.#step === undefined;
    const input = this.#inputs.shift() ?? '';
    this.#step?.transcript.dispose();
    const step: Step = {
      input,
      prompt: screen.cursorLine(),
      before: screen.rows(),
      transcript: new Transcript(screen, this.replyLimit),
      submitted: false,
      echoed: true,
    };
    this.#step = step;
    const over = (): boolean => this.turn !== turn || turn.canceled;
    const box = lineBox(terminal, input, { abandoned: over, dialogOpen: () => this.#dialogOverInput(step) });
    const outcome = await submit(terminal, this.keysFor(input), box, PACE);
    if (this.turn !== turn) return;

    // Text that leaves the box when it is cleared was never submitted. Otherwise the program took it in silence.
    if (outcome === 'stuck' || outcome === 'unseen') {
      if (outcome === 'stuck') keyboard.type(KEYS['ctrl-u']);
      const cleared =
        outcome === 'unseen' ||
        (await terminal.until(() => screen.cursorLine().trimEnd() === step.prompt.trimEnd(), PACE.enterMs));
      if (this.turn !== turn) return;
      if (cleared && !turn.canceled) {
        this.#giveBack(
          first,
          outcome === 'stuck' ? 'The program did not react to Enter.' : 'The text never reached its input.',
        );
        return;
      }
    }
    step.submitted = true;
    step.echoed = box.echoed();
    if (first) this.events.report({ kind: 'started', taskId: turn.taskId });
    terminal.changed();
  }

  #dialogOverInput({ prompt }: Step): boolean {
    const view = this.#view();
    // Our own text may look like a question.
    if (!this.#rules.fullScreen && prompt !== '' && view.line.startsWith(prompt)) return false;
    return (
      this.#rules.question(view, false, this.prompt) !== undefined &&
      !this.#step?.input.includes(view.line.trim() || '\0')
    );
  }

  #giveBack(nothingSubmitted: boolean, failure: string): void {
    if (nothingSubmitted && this.turn) {
      this.events.report({ kind: 'returned', taskId: this.turn.taskId, failure });
      this.turn = undefined;
      this.ownWords?.listen();
    } else {
      const error = taskError('OUTCOME_UNKNOWN', `Only the first lines were submitted. ${failure}`);
      this.finish({ outcome: 'failed', reply: joinLines(this.#replies), error });
    }
    this.#endStep();
    this.terminal.changed();
  }

  #endStep(): void {
    this.#step?.transcript.dispose();
    this.#step = undefined;
  }

  #lookIn(ms: number): void {
    const at = performance.now() + ms;
    if (at >= this.#lookAt) return;
    clearTimeout(this.#timer);
    this.#lookAt = at;
    // After a stall of our own, output that waits to be read comes before the verdict.
    this.#timer = setTimeout(() => setImmediate(() => this.#look()), ms).unref();
  }

  /** True when the screen has been still for this long. Otherwise it looks again when it will have been. */
  #stillFor(ms: number): boolean {
    const left = this.#changedAt + ms - performance.now();
    if (left > 0) this.#lookIn(left);
    return left <= 0;
  }

  #look(): void {
    this.#lookAt = Number.POSITIVE_INFINITY;
    if (this.closed || (this.#step && !this.#step.submitted)) return;
    const view = this.#view();
    const sight = this.#read(view);
    const still = this.#stillFor(this.profile.settle_ms);
    if (sight.kind === 'dialog' && (still || this.#rules.fullScreen)) this.see(sight);
    else if (this.#step) this.#lookInTurn(this.#step, view, sight, still);
    else if (sight.kind === 'prompt' || sight.kind === 'draft') {
      if (!still && this.sight.kind !== 'prompt' && sight.kind === 'prompt' && !this.#rules.fullScreen) return;
      if (this.sight.kind === 'starting' || this.prompt === '') this.ownWords?.listen();
      this.see(sight);
    } else if (sight.kind === 'unknown' && this.#stillFor(view.rows.some(Boolean) ? UNKNOWN_MS : BLANK_START_MS))
      this.see(sight);
    else if (this.sight.kind !== 'starting') this.see({ kind: 'busy' });
  }

  #lookInTurn(step: Step, view: View, sight: Sight, still: boolean): void {
    this.see({ kind: 'busy' });
    if (!still) return;
    const canceled = this.turn?.canceled;
    // An interrupted program may put the message back into its box.
    if (canceled && !this.touched && sight.kind !== 'prompt' && step.prompt && view.line === step.prompt + step.input) {
      this.terminal.keyboard.type(KEYS['ctrl-u']);
      return;
    }
    const more = this.#inputs.length > 0 && !canceled;
    const prompted = sight.kind === 'prompt' || sight.kind === 'draft' || (more && CONTINUATION.test(view.line));
    if (!prompted) return;
    const animated = !this.#rules.fullScreen && (step.transcript.overdrawn || this.#rules.spinning(view));
    if (animated && !this.#stillFor(ANIMATED_SETTLE_MS)) return;

    const reply = this.replySoFar(true);
    if (more && sight.kind !== 'draft') {
      this.#replies = [reply];
      void this.#typeNext();
    } else if (!more) {
      this.#endStep();
      this.finish({ outcome: 'answered', reply });
      this.see(sight);
    }
  }

  #view(): View {
    const { screen } = this.terminal;
    const rows = screen.rows();
    const top = screen.lineStart(screen.cursorRow) - screen.xterm.buffer.active.baseY;
    return { rows, line: screen.cursorLine(), above: rows.slice(0, Math.max(top, 0)) };
  }

  #read(view: View): Sight {
    const rules = this.#rules;
    const { line } = view;
    // A draft may end like a prompt, as "fix <div>" does, or like a question.
    const drafted =
      !rules.fullScreen &&
      this.touched &&
      this.prompt !== '' &&
      line.startsWith(this.prompt) &&
      line.trimEnd() !== this.prompt.trimEnd();
    if (drafted) return { kind: 'draft' };
    const atCursor = !rules.fullScreen && rules.isPrompt(line);
    const prompted = rules.fullScreen
      ? rules.promptAnywhere(view)
      : atCursor || (!this.#promptAtCursor && rules.promptAbove(view));
    const question = rules.question(view, prompted, this.prompt);
    if (question !== undefined) return { kind: 'dialog', text: question };
    if (rules.busy(view)) return { kind: 'busy' };
    if (rules.draft(view)) return { kind: 'draft' };
    if (!prompted) return { kind: 'unknown' };
    this.#promptAtCursor ||= atCursor;
    return { kind: 'prompt', text: line };
  }
}
