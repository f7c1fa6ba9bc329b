import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Delivery, DriverEvents, Readiness, TurnEnd } from '../../model/driver.js';
import { SynapseError } from '../../model/errors.js';
import { isFullScreen, type Profile } from '../../model/profile.js';
import { taskError, taskWarning } from '../../model/task.js';
import { whyTooLong } from '../../terminal/line-mode.js';
import type { Terminal } from '../../terminal/terminal.js';
import { KEYS, pasted, plainText } from '../../terminal/typing.js';
import { writePrivate } from '../coding/shared/run-files.js';
import type { AgentContext, TerminalDriver } from '../terminal-driver.js';
import { Answers } from './answers.js';
import { Asking } from './asking.js';
import { CanceledCommand } from './canceled-command.js';
import { Leftovers } from './leftovers.js';
import { asOneLine } from './one-line.js';
import { OwnWords } from './own-words.js';
import { answerQuestion } from './questions.js';
import { joinLines, squash } from './reply.js';

/** What the screen shows. `text` is the prompt, or the question. */
export type Sight = { kind: 'prompt' | 'dialog'; text: string } | { kind: 'starting' | 'draft' | 'busy' | 'unknown' };

export interface PromptTurn {
  taskId: string;
  /** The count of the person's keys when it began. */
  presses: number;
  startedAt: number;
  canceled: boolean;
  /** It was canceled, and nothing has ended it. */
  stuck?: boolean;
  /** It has ended, and the person had typed during it. */
  shared?: boolean;
  question: string | null;
}

// A line editor takes a message key by key, and needs seconds for a megabyte.
const LONGEST_TYPED = 16_384;
const MOST_COMPARED = 32_768;

const READINESS: Record<Sight['kind'], Readiness> = {
  starting: { status: 'starting', hold: 'its first prompt' },
  prompt: { status: 'idle', hold: null },
  draft: { status: 'idle', hold: 'a draft in the input box' },
  busy: { status: 'busy', hold: null },
  dialog: { status: 'waiting', hold: 'an answer to the question on its screen' },
  unknown: { status: 'waiting', hold: 'a screen that is not its prompt' },
};

const ENDING: Readiness = { status: 'busy', hold: 'a canceled command to end' };
const STUCK: Readiness = { status: 'waiting', hold: 'a canceled command that still runs' };

/** What the two ways of reading a prompt have in common: readiness, the turn's reports, and the person. */
export abstract class PromptDriver implements TerminalDriver {
  protected readonly profile: Profile;
  protected readonly terminal: Terminal;
  protected readonly events: DriverEvents;
  protected readonly replyLimit: number;
  protected readonly ownWords: OwnWords | undefined;
  protected readonly leftovers: Leftovers;
  /** A full-screen program reads all that its terminal sends. */
  protected readonly answers: Answers | undefined;
  protected turn: PromptTurn | undefined;
  protected sight: Sight = { kind: 'starting' };
  /** The latest prompt that was seen empty. */
  protected prompt = '';
  protected closed = false;
  readonly #asking: Asking;
  readonly #messageFile: string;
  #untried = true;
  #answering = false;
  #messageInFile = false;
  #cleanAt = 0;

  constructor({ profile, runDir, replyBytes }: AgentContext, terminal: Terminal, events: DriverEvents) {
    this.profile = profile;
    this.terminal = terminal;
    this.events = events;
    this.replyLimit = replyBytes;
    this.#messageFile = join(runDir, 'message');
    this.leftovers = new Leftovers(terminal);
    this.#asking = new Asking(terminal.screen, !isFullScreen(profile));
    const asker = { untried: () => this.#untried, sawKeys: () => this.sawKeys, atPrompt: () => this.atEmptyPrompt() };
    if (!isFullScreen(profile)) this.answers = new Answers(terminal, asker);
    if (!profile.output_routing.enabled) return;
    const source = {
      prompt: () => this.prompt,
      touched: () => this.touched,
      showsInput: (line: string) => this.showsInput?.(line) ?? false,
      unfinished: () => this.drawing?.() ?? false,
      said: (said: string) => events.report({ kind: 'ended', taskId: null, outcome: 'succeeded', reply: '', said }),
    };
    this.ownWords = new OwnWords(terminal, source, profile.output_routing.buffer_delay_ms, replyBytes);
  }

  /** Types and submits the pieces of the open turn, each as one input. */
  protected abstract submit(inputs: string[]): void;
  /** What the program has answered so far in the open turn. */
  protected abstract replySoFar(): string;
  /** Whether a message can be typed this instant. */
  protected abstract atEmptyPrompt(): boolean;
  /** The question that the screen asks this instant. */
  protected abstract asked(): string | undefined;
  /** Whether a line repeats what the person has put into an input box. */
  protected showsInput?(line: string): boolean;
  /** Whether the program may still change the lines that it has drawn. */
  protected drawing?(): boolean;
  /** Whether the open turn's command is known to be over, so that whatever runs now is the person's. */
  protected commandHasEnded?(): boolean;

  deliver({ taskId, content, submit }: Delivery): void {
    const { keyboard, device } = this.terminal;
    if (this.turn || this.closed || keyboard.inUse || !this.atEmptyPrompt()) {
      this.events.readiness(READINESS.busy);
      this.events.report({ kind: 'returned', taskId });
      this.terminal.changed();
      return;
    }
    const inputs = this.#inputsFor(plainText(content).replace(/^\n+/, '').trimEnd(), submit);
    const obstacle =
      !submit && inputs.length > 1
        ? 'This program would run each line, so only one can be left as a draft.'
        : whyTooLong(inputs.join('\n'), device.path);
    if (obstacle) {
      this.events.report({
        kind: 'ended',
        taskId,
        outcome: 'failed',
        reply: '',
        error: taskError('UNDELIVERABLE', obstacle),
      });
      return;
    }
    this.ownWords?.flush(true);
    if (submit) {
      this.ownWords?.pause();
      this.turn = { taskId, presses: keyboard.presses, startedAt: Date.now(), canceled: false, question: null };
      this.#untried = false;
      this.answers?.drop();
      this.see({ kind: 'busy' });
      this.submit(inputs);
    } else {
      // From here on it is the person's own draft.
      keyboard.press(Buffer.from(this.keysFor(inputs.join(''))));
      this.events.report({ kind: 'started', taskId });
      this.events.report({ kind: 'ended', taskId, outcome: 'succeeded', reply: '' });
    }
  }

  interrupt(taskId: string | null): void {
    if (taskId === null ? this.turn || this.sight.kind !== 'busy' : this.turn?.taskId !== taskId) return;
    if (this.turn?.canceled) return;
    if (this.turn) this.#cancel(this.turn);
    if (!(this.turn && this.commandHasEnded?.())) this.terminal.keyboard.type(KEYS[this.profile.interrupt_key]);
    this.terminal.changed();
  }

  async answer(allow: boolean, promptId?: string): Promise<void> {
    const { sight } = this;
    const { open } = this.#asking;
    if (sight.kind !== 'dialog' || this.#answering)
      throw new SynapseError('NO_PROMPT', 'The agent is not asking anything.');
    if (!this.#asking.isOpen(this.asked()) || (promptId !== undefined && promptId !== open?.prompt?.id))
      throw new SynapseError('NO_PROMPT', 'That prompt has gone, and another may be open.');
    this.#answering = true;
    try {
      await answerQuestion(this.terminal, sight.text, allow);
    } finally {
      this.#answering = false;
    }
    if (this.#asking.open === open) this.see({ kind: 'busy' });
    this.terminal.changed();
  }

  close(cause: string): void {
    if (this.turn)
      this.finish({ outcome: 'failed', reply: this.replySoFar(), error: taskError('AGENT_EXITED', cause) });
    else this.ownWords?.flush(true);
    this.ownWords?.pause();
    this.closed = true;
  }

  conversation(): null {
    return null;
  }

  /** Keys of the person's have come since the prompt was last seen empty. */
  protected get sawKeys(): boolean {
    return this.terminal.keyboard.presses !== this.#cleanAt;
  }

  /** The person has typed since then, or may have without our seeing it. */
  protected get touched(): boolean {
    return this.sawKeys || (this.terminal.device.shared ?? false);
  }

  protected keysFor(input: string): string {
    return this.terminal.screen.xterm.modes.bracketedPasteMode ? pasted(input) : input;
  }

  protected see(sight: Sight): void {
    const { keyboard } = this.terminal;
    if (this.closed) return;
    this.sight = sight;
    this.#asking.follow(sight.kind === 'dialog' ? sight.text : undefined, (asked) => this.#withLeadIn(asked));
    const question = this.#asking.open?.text ?? null;
    if (this.turn && this.turn.question !== question) {
      this.turn.question = question;
      this.events.report({ kind: 'question', taskId: this.turn.taskId, question });
    }
    if (sight.kind !== 'dialog' && sight.kind !== 'unknown') keyboard.flush();
    const typing = sight.kind === 'prompt' && keyboard.inUse;
    if (sight.kind === 'prompt' && !typing) {
      if (this.touched) this.ownWords?.flush(true);
      this.prompt = sight.text;
      this.#cleanAt = keyboard.presses;
    }
    if (sight.kind === 'dialog') this.events.readiness({ ...READINESS.dialog, prompt: this.#asking.open?.prompt });
    else if (this.turn?.canceled) this.events.readiness(this.turn.stuck ? STUCK : ENDING);
    else this.events.readiness(READINESS[typing ? 'draft' : sight.kind]);
  }

  protected finish(end: Omit<TurnEnd, 'kind' | 'taskId'>): void {
    const { turn, terminal } = this;
    if (!turn) return;
    const { taskId } = turn;
    this.turn = undefined;
    if (this.#messageInFile) rmSync(this.#messageFile, { force: true });
    this.#messageInFile = false;
    turn.shared = terminal.keyboard.presses !== turn.presses;
    if (turn.shared) {
      this.events.report({
        kind: 'warning',
        taskId,
        warning: taskWarning('SHARED_TURN', 'The person typed during this turn.'),
      });
    }
    this.events.report({
      kind: 'ended',
      taskId,
      ...end,
      ...(turn.canceled && { outcome: 'canceled', error: undefined }),
    });
    this.ownWords?.listen();
  }

  #cancel(turn: PromptTurn): void {
    const { keyboard, device } = this.terminal;
    const open = (): boolean => this.turn === turn;
    turn.canceled = true;
    new CanceledCommand(device, {
      startedAt: turn.startedAt,
      open,
      // The person may have taken over, in an editor that it opened, and in their own pane their keys are not seen.
      // A chat program's helpers outlive its turns.
      mayEnd: () =>
        !this.closed &&
        !device.shared &&
        (open() ? keyboard.presses === turn.presses : this.profile.executes && !turn.shared),
      stuck: () => {
        turn.stuck = true;
        this.see(this.sight);
      },
    });
    this.see(this.sight);
  }

  /** "Go on? [y/n]" says little without what the program printed before it. */
  #withLeadIn(question: string): string {
    if (isFullScreen(this.profile)) return question;
    const rows = this.terminal.screen.rows();
    const lastInput = rows.findLastIndex((row) => this.prompt !== '' && row.startsWith(this.prompt));
    const printed = (this.turn ? this.replySoFar() : joinLines(rows.slice(Math.max(0, lastInput)))).trimEnd();
    // The reply may have reached its limit.
    return squash(printed.slice(-MOST_COMPARED)).includes(squash(question)) ? printed : joinLines([printed, question]);
  }

  #putInFile(text: string): boolean {
    try {
      writePrivate(this.#messageFile, text);
      this.#messageInFile = true;
    } catch {
      this.#messageInFile = false; // On a full disk, typing still works.
    }
    return this.#messageInFile;
  }

  #inputsFor(text: string, submit: boolean): string[] {
    const { one_line, from_file } = this.profile;
    // The program in another's terminal may be on another machine.
    if (submit && from_file && text.length > LONGEST_TYPED && !this.terminal.device.shared && this.#putInFile(text))
      return [asOneLine(from_file, this.#messageFile)];
    if (submit && one_line) return [asOneLine(one_line, text)];
    return this.terminal.screen.xterm.modes.bracketedPasteMode ? [text] : text.split('\n');
  }
}
