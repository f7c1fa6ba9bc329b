import { HUMAN } from '../../core/agent.js';
import type { Delivery, DriverEvents, Readiness } from '../../core/driver.js';
import { messageOf, SynapseError } from '../../core/errors.js';
import { taskError, taskWarning } from '../../core/task.js';
import type { Terminal } from '../../terminal/terminal.js';
import { KEYS, type Pace, REDRAW_MS, submit } from '../../terminal/typing.js';
import type { TerminalDriver } from '../terminal-driver.js';
import type { Activity, CodingCli, Ending, Witness } from './cli.js';
import { causeOf, failure } from './failures.js';
import { LiveBox } from './input-box.js';
import { Lasting } from './lasting.js';
import { frame, type Message } from './message.js';
import { type Dialog, isAbout, statusRow } from './reading.js';
import { writePrivate } from './run-files.js';
import { Turn } from './turn.js';

// Deadlines for a signal that may never come. None of them is waited for when the CLI behaves.
const PACE: Pace = { showMs: 10_000, enterMs: 400, enters: 25, confirmMs: 3000 };
const CONFIRM_MS = 60_000;
const FIRST_SIGNAL_MS = 15_000;
const ENDING_MS = 3000;
// Gemini CLI can look idle for many seconds while it lays out a long text, so working hooks are trusted for longer.
const STALL_MS = 30_000;
const DIALOG_KEY_MS = 5000;
const ESC_MS = 2500;
const ESC_TRIES = 4;
// Claude Code puts an interrupted prompt back a frame after it reports that it is idle.
const PUT_BACK_MS = 300;
// Claude Code ignores keys in a dialog's first 150 ms or so, and gives no sign when that is over.
const DIALOG_GUARD_MS = 350;

const SUCCEEDED: Ending = { outcome: 'succeeded', reply: '' };
const CANCELED: Ending = { outcome: 'canceled', reply: '' };
const failed = (code: string, text: string): Ending => ({ outcome: 'failed', reply: '', error: taskError(code, text) });
const unconfirmed = (): Ending =>
  failed('OUTCOME_UNKNOWN', 'The message was sent, but the program never confirmed it.');

/** A delivery that the CLI has not confirmed yet. */
interface Pending {
  delivery: Delivery;
  message: Message;
  /** For a note: the turn that it is meant for. */
  into: Turn | undefined;
  calledOff: boolean;
  /** The CLI has been at work since, with no turn that a hook named. */
  sawWork: boolean;
}

/** The turn state machine of the coding CLIs: idle, typing a delivery, in a turn, and tidying after one. */
export class CodingDriver implements TerminalDriver {
  readonly #cli: CodingCli;
  readonly #terminal: Terminal;
  readonly #events: DriverEvents;
  readonly #witness: Witness;
  readonly #input: LiveBox;
  readonly #stopWatching: () => void;
  readonly #wake = (): void => this.#terminal.changed();
  readonly #boxGone = new Lasting(this.#wake);
  readonly #unannounced = new Lasting(this.#wake);
  readonly #endingLate = new Lasting(this.#wake);
  #pending: Pending | undefined;
  #turn: Turn | undefined;
  /** A message that was given up, and may still turn up in the box. */
  #stray: Message | undefined;
  /** The last note. Codex can put a copy back in the box, a turn after a permission prompt cut across it. */
  #lastNote: Message | undefined;
  /** The count of the person's keys when our Esc met an empty box. */
  #pressesAtEsc: number | undefined;
  #tidying = false;
  #started = false;
  #hooksWork = false;
  #closed = false;
  #nextLook: NodeJS.Immediate | undefined;

  constructor(cli: CodingCli, terminal: Terminal, events: DriverEvents) {
    this.#cli = cli;
    this.#terminal = terminal;
    this.#events = events;
    this.#input = new LiveBox(terminal, cli.layout);
    this.#witness = cli.witness({
      turn: (key, prompt) => this.#heardTurn(key, prompt),
      asks: (question) => {
        if (this.#turn) this.#turn.asked = question;
      },
      warns: (warning) => this.#turn?.warn(warning),
      changed: this.#wake,
    });
    // One look for a burst of output, and after the person's terminal has had it.
    this.#stopWatching = terminal.onChange(() => {
      this.#nextLook ??= setImmediate(() => this.#look());
    });
    events.readiness(this.#readiness());
  }

  deliver(delivery: Delivery): void {
    const { taskId } = delivery;
    this.#look();
    const { status, hold } = this.#readiness();
    const into = delivery.steer ? this.#turnOpenTo(delivery) : undefined;
    if (this.#closed || (!into && (status !== 'idle' || hold !== null))) {
      this.#events.report({ kind: 'returned', taskId });
      return;
    }
    const message = frame(delivery, this.#cli.typing, this.#witness.messageFolder());
    try {
      if (message.file) writePrivate(message.file.path, message.file.content);
    } catch (error) {
      this.#events.report({ kind: 'returned', taskId, failure: messageOf(error) });
      return;
    }
    const pending = { delivery, message, into, calledOff: false, sawWork: false };
    this.#pending = pending;
    if (into) this.#lastNote = message;
    this.#stray = undefined;
    this.#input.emptied();
    this.#events.readiness(this.#readiness());
    void (delivery.submit ? this.#submit(pending) : this.#leaveAsDraft(pending)).then(this.#wake);
  }

  interrupt(taskId: string | null): void {
    this.#look();
    if (this.#pending?.delivery.taskId === taskId) {
      this.#pending.calledOff = true;
      this.#wake();
    } else if (this.#turn?.taskId === taskId) void this.#stop(this.#turn);
  }

  async answer(allow: boolean): Promise<void> {
    this.#look();
    const turn = this.#turn;
    // Codex reports a permission prompt up to a second before it draws it.
    await this.#terminal.until(() => this.#activity() !== 'blocked' || this.#dialog() !== undefined, DIALOG_KEY_MS);
    const dialog = await this.#steadyDialog();
    const replaced = (): boolean => this.#closed || this.#dialog()?.subject !== dialog?.subject;
    const inTurn = turn ? this.#turn === turn : this.#activity() === 'blocked';
    const { remote } = this.#witness;
    if (this.#closed || !this.#started || !inTurn || !dialog || !(dialog.allowKey || remote?.asksPermission())) {
      throw new SynapseError('NO_PROMPT', 'No permission prompt is open. Anything else is answered in the terminal.');
    }
    // The key is never repeated: it could land in the next prompt.
    const key = allow ? dialog.allowKey : KEYS.esc;
    if (key) this.#terminal.keyboard.type(key);
    else remote?.allow();
    if (!(await this.#terminal.until(replaced, DIALOG_KEY_MS))) {
      throw new SynapseError('PROMPT_UNANSWERED', 'The permission prompt is still open. Answer it in the terminal.');
    }
    this.#look();
  }

  conversation(): string | null {
    return this.#witness.conversation();
  }

  close(cause: string): void {
    if (this.#closed) return;
    this.#witness.catchUp();
    this.#closed = true;
    const exited = failed('AGENT_EXITED', cause);
    if (this.#turn) this.#endTurn(this.#turn, exited);
    if (this.#pending) this.#endPending(this.#pending, exited);
    this.#stopWatching();
    clearImmediate(this.#nextLook);
    for (const lasting of [this.#boxGone, this.#unannounced, this.#endingLate]) lasting.reset();
    this.#witness.close();
    this.#wake();
  }

  /** The open dialog once it takes keys, unless another has taken its place. Claude Code rewords the choices late. */
  async #steadyDialog(): Promise<Dialog | undefined> {
    const { keyboard } = this.#terminal;
    const [subject, asked, presses] = [this.#dialog()?.subject, this.#turn?.asked, keyboard.presses];
    // On a busy machine the first look can meet half a dialog. With no key and no hook since, it is still that one.
    const announced = (dialog: Dialog): boolean =>
      !!asked && asked === this.#turn?.asked && presses === keyboard.presses && isAbout(dialog, asked);
    const same = (dialog: Dialog | undefined): dialog is Dialog =>
      !!dialog && (dialog.subject === subject || announced(dialog));
    for (const deadline = Date.now() + DIALOG_KEY_MS; ; ) {
      const dialog = this.#dialog();
      if (!same(dialog)) return undefined;
      if (Date.now() > deadline) return dialog;
      if (!(await this.#terminal.until(() => this.#dialog()?.text !== dialog.text, DIALOG_GUARD_MS))) return dialog;
      await this.#terminal.until(() => same(this.#dialog()), REDRAW_MS);
      await this.#terminal.until(() => same(this.#dialog()) || this.#activity() !== 'blocked', DIALOG_KEY_MS);
    }
  }

  // What the CLI is doing

  #look(): void {
    clearImmediate(this.#nextLook);
    this.#nextLook = undefined;
    if (this.#closed) return;
    this.#witness.catchUp();
    const activity = this.#activity();
    const atBox = this.#atBox();
    this.#started ||= atBox && (this.#witness.activity() !== null || this.#unannounced.check(true, FIRST_SIGNAL_MS));
    if (this.#pending && !this.#turn && activity === 'working') this.#pending.sawWork = true;
    if (this.#turn) this.#followTurn(this.#turn, activity);
    if (!this.#turn && !this.#tidying) this.#clearStray();
    if (atBox) this.#terminal.keyboard.flush();
    this.#events.readiness(this.#readiness());
  }

  #activity(): Activity {
    const told = this.#witness.activity();
    if (told) return told;
    const { box, view } = this.#input;
    if (!box) return this.#dialog() ? 'blocked' : 'idle';
    return statusRow(view, box, this.#cli.layout.busy) ? 'working' : 'idle';
  }

  /** Keys go to the input box, and no dialog is known to be on its way. */
  #atBox(): boolean {
    return this.#input.box !== undefined && this.#activity() !== 'blocked';
  }

  /** Something has stood in place of the box for longer than a redraw. */
  #covered(): boolean {
    return this.#boxGone.check(!this.#input.box && this.#input.view.rows.some((row) => row.trim()), REDRAW_MS);
  }

  #dialog(): Dialog | undefined {
    return this.#input.box ? undefined : this.#input.reader.dialog(this.#input.view);
  }

  #readiness(): Readiness {
    const activity = this.#activity();
    const { box, empty } = this.#input;
    const working = activity === 'working' || this.#turn || this.#pending || this.#tidying;
    // A start-up screen that offers no choice may only be slow.
    const covered = this.#covered() && ((this.#started && !working) || this.#dialog() || this.#pending);
    if (activity === 'blocked' || covered) return { status: 'waiting', hold: 'a dialog in its terminal' };
    if (!this.#started) return { status: 'starting', hold: 'the program to start' };
    if (working) return { status: 'busy', hold: 'the turn under way' };
    if (!box) return { status: 'idle', hold: 'the input box to show' };
    if (!empty) return { status: 'idle', hold: 'a draft in the input box' };
    return { status: 'idle', hold: this.#terminal.keyboard.inUse ? 'the person to stop typing' : null };
  }

  // Typing a delivery

  /** The turn under way, if this note may go into it now. Only the person steers a turn of their own. */
  #turnOpenTo({ from, submit }: Delivery): Turn | undefined {
    const turn = this.#turn;
    if (!this.#cli.steers || !submit || this.#pending || !turn?.key) return undefined;
    const free = this.#activity() === 'working' && this.#input.empty && !this.#terminal.keyboard.inUse;
    return free && this.#takesEnter(turn) && (turn.taskId !== null || from === HUMAN) ? turn : undefined;
  }

  /** A hook announces a permission prompt before it is drawn, and Enter would approve it. */
  #takesEnter(turn: Turn): boolean {
    return !turn.interrupted && turn.asked === undefined;
  }

  #settled(pending: Pending): boolean {
    this.#witness.catchUp();
    return this.#pending !== pending;
  }

  async #submit(pending: Pending): Promise<void> {
    const { remote } = this.#witness;
    if (pending.into && remote) {
      remote.prompt(pending.message.text);
      return this.#awaitNote(pending);
    }
    const settled = (): boolean => this.#settled(pending);
    const shown = (): boolean => this.#input.shows(pending.message);
    // A turn at work while our text is still in the box is someone else's, and Enter would join it.
    const inTheWay = (turn: Turn | undefined): boolean =>
      turn ? turn !== pending.into || !this.#takesEnter(turn) : this.#activity() === 'working' && shown();
    const obstructed = (): boolean => !this.#atBox() || this.#tidying || inTheWay(this.#turn);
    // Claude Code takes no answer to a prompt while its box holds text, so a note has to make way.
    const blocksPrompt = (): boolean => !!pending.into && shown() && this.#activity() === 'blocked';
    let entered = false;
    const result = await submit(
      this.#terminal,
      pending.message.keys,
      {
        holdsOurText: shown,
        dialogOpen: obstructed,
        submitted: settled,
        entering: () => {
          entered = true;
        },
        // With no hooks, a permission prompt of our own turn would otherwise be waited out as an obstacle.
        abandoned: () =>
          blocksPrompt() || (pending.calledOff && obstructed()) || (pending.sawWork && !this.#turn && this.#covered()),
      },
      { ...PACE, guardMs: this.#cli.typing.pasteGuardMs },
    );
    if (settled()) return;
    if (result === 'unseen') return this.#giveBack(pending, 'The message did not show in the input box.');
    if (pending.into) {
      if (result === 'stuck') await this.#input.clear();
      // A prompt that has just opened swallows an Enter.
      const mayHaveIt = (): boolean => settled() || (this.#witness.keepsNote?.() ?? true);
      const sent = entered && (result !== 'stuck' || (await this.#terminal.until(mayHaveIt, ENDING_MS)));
      if (settled()) return;
      return sent ? this.#awaitNote(pending) : this.#giveBack(pending, 'The note stayed in the input box.');
    }
    if (result === 'stuck') {
      // A frozen CLI may yet act on an Enter. Only one that obeys the later keys has provably ignored it.
      const cleared = await this.#input.clear();
      if (await this.#terminal.until(settled, ENDING_MS)) return;
      if (cleared && !pending.sawWork) return this.#giveBack(pending, 'The program did not take the Enter key.');
    } else {
      // Codex and Gemini CLI keep a first message back until their MCP servers are up.
      await this.#terminal.until(() => settled() || (pending.sawWork && !this.#hooksWork), CONFIRM_MS);
      if (settled()) return;
      if (pending.sawWork && !this.#turn) return this.#confirm(pending, this.#beginTurn(null));
    }
    this.#endPending(pending, unconfirmed());
  }

  /** The CLI keeps a note until the model's next step, however far off. If the turn ends first, it starts the next. */
  async #awaitNote(pending: Pending): Promise<void> {
    const settled = (): boolean => this.#settled(pending);
    const putBack = (): boolean => !this.#turn && this.#input.shows(pending.message);
    await this.#terminal.until(() => settled() || !this.#turn);
    await this.#terminal.until(() => settled() || putBack(), CONFIRM_MS);
    if (settled()) return;
    if (putBack()) this.#giveBack(pending, 'The program put the note back in the input box.');
    else this.#endPending(pending, unconfirmed());
  }

  async #leaveAsDraft(pending: Pending): Promise<void> {
    const { keyboard } = this.#terminal;
    keyboard.hold();
    keyboard.type(pending.message.keys);
    const shown = await this.#terminal.until(() => this.#closed || this.#input.shows(pending.message), PACE.showMs);
    keyboard.unhold();
    if (this.#pending !== pending) return;
    if (shown) this.#endPending(pending, SUCCEEDED);
    else this.#giveBack(pending, 'The message did not show in the input box.');
  }

  #confirm(pending: Pending, turn: Turn): void {
    this.#pending = undefined;
    turn.carry(pending.delivery, pending.message);
    if (pending.calledOff) void this.#stop(turn);
  }

  #giveBack(pending: Pending, why: string): void {
    this.#stray = pending.message;
    if (pending.calledOff) this.#endPending(pending, CANCELED);
    else {
      this.#pending = undefined;
      // A note that missed its turn has not failed: it waits for one of its own.
      this.#events.report({
        kind: 'returned',
        taskId: pending.delivery.taskId,
        failure: pending.into ? undefined : why,
      });
    }
  }

  #endPending({ delivery: { taskId } }: Pending, ending: Ending): void {
    this.#pending = undefined;
    this.#events.report({ kind: 'ended', taskId, ...ending });
  }

  // Following a turn

  #heardTurn(key: string, prompt: string | null): void {
    this.#hooksWork = true;
    let turn = this.#turn;
    const shared = turn?.key === key && prompt !== null;
    if (turn?.key === null) turn.key = key;
    if (turn?.key !== key) {
      if (turn) this.#endTurn(turn, CANCELED);
      turn = this.#beginTurn(key);
    }
    const pending = this.#pending;
    const ours = pending && prompt?.includes(pending.message.heading);
    if (ours && pending.into && shared) {
      turn.steeredBy(pending.delivery);
      this.#endPending(pending, SUCCEEDED);
    } else {
      if (ours) this.#confirm(pending, turn);
      else if (pending) pending.sawWork = false;
      if (!ours && prompt !== null) this.#input.emptied();
      if (shared) turn.warn(taskWarning('SHARED_TURN', 'The person added to this turn, so the reply may answer them.'));
    }
    this.#wake();
  }

  #beginTurn(key: string | null): Turn {
    this.#endingLate.reset();
    this.#pressesAtEsc = undefined;
    this.#stray = undefined;
    this.#turn = new Turn(key, (report) => this.#events.report(report));
    return this.#turn;
  }

  #followTurn(turn: Turn, activity: Activity): void {
    const { layout } = this.#cli;
    const { box, view } = this.#input;
    const dialog = this.#dialog();
    if (dialog && layout.quota?.test(dialog.text)) {
      // The dialog is the person's to answer, but the sender need not wait for that.
      if (turn.taskId !== null) turn.end(failure(dialog.text), []);
    } else turn.ask(this.#question(turn, activity));

    const retry = box && activity === 'working' && statusRow(view, box, layout.retrying);
    if (retry) turn.warn(taskWarning(causeOf(retry) ?? 'RETRYING', retry));

    const patience = turn.key === null || turn.interrupted ? ENDING_MS : STALL_MS;
    const late = this.#endingLate.check(activity === 'idle' && box !== undefined, patience);
    if (activity !== 'idle') return;
    if (turn.key !== null && this.#witness.account(turn.key).ending) this.#endTurn(turn, CANCELED);
    else if (late && box) {
      if (turn.interrupted || turn.taskId === null) return void this.#endTurn(turn, CANCELED);
      turn.warn(taskWarning('SIGNAL_MISSING', 'The program did not report this turn, so it was read off the screen.'));
      const unknown = failed('OUTCOME_UNKNOWN', 'The turn ended with no reply to be found.');
      this.#endTurn(turn, this.#input.reader.ending(view, box) ?? unknown);
    }
  }

  /** A hook's words are the clearest, and the screen's are used once it has settled and shows something else. */
  #question({ asked }: Turn, activity: Activity): string | null {
    const settled = this.#covered();
    const dialog = settled ? this.#dialog() : undefined;
    if (dialog) return asked && isAbout(dialog, asked) ? asked : dialog.text;
    if (activity !== 'blocked') return null;
    return asked ?? (settled ? 'It waits for an answer in its terminal.' : null);
  }

  /** Ends the turn as the CLI told it, or else as `otherwise` says. */
  #endTurn(turn: Turn, otherwise: Ending): void {
    const { said, ending = otherwise } = turn.key === null ? { said: [] } : this.#witness.account(turn.key);
    this.#turn = undefined;
    if (ending.outcome === 'canceled' && !this.#closed) void this.#tidy(() => this.#promptPutBack(turn));
    turn.end(ending, said);
    this.#wake();
  }

  // Interrupting

  async #stop(turn: Turn): Promise<void> {
    if (turn.interrupted) return;
    turn.interrupted = true;
    this.#endingLate.reset();
    const { keyboard } = this.#terminal;
    const over = (): boolean => this.#turn !== turn;
    // Esc would close a menu of the person's, and twice on an idle box it opens one.
    const mayPress = (): boolean =>
      this.#atBox()
        ? this.#activity() === 'working'
        : turn.taskId !== null && this.#activity() === 'blocked' && !!this.#dialog();
    const wantsAnother = (): boolean => {
      const { view, box } = this.#input;
      return !!box && !!statusRow(view, box, this.#cli.layout.escAgain);
    };
    // An Esc can be spent on a completion list or on leaving Vim's insert mode.
    for (let tries = 0; tries < ESC_TRIES; tries++) {
      await this.#terminal.until(() => over() || mayPress());
      if (over()) return;
      if (this.#input.empty) this.#pressesAtEsc = keyboard.presses;
      const first = !wantsAnother();
      keyboard.type(KEYS.esc);
      await this.#terminal.until(() => over() || (first && wantsAnother()), ESC_MS);
      if (over()) return;
    }
    turn.interrupted = false;
  }

  /** Whether the box holds the prompt of a canceled turn, and nothing that the person has typed since. */
  async #promptPutBack({ message }: Turn): Promise<boolean> {
    const { keyboard } = this.#terminal;
    const ourEsc = this.#pressesAtEsc === keyboard.presses;
    const presses = keyboard.presses;
    const putBack = (): boolean => (message ? this.#input.shows(message) : ourEsc && !!this.#input.box?.text);
    return (await this.#terminal.until(putBack, PUT_BACK_MS)) && keyboard.presses === presses;
  }

  #clearStray(): void {
    if (this.#lastNote && !this.#pending && this.#input.hasLeftovers && this.#input.shows(this.#lastNote)) {
      [this.#stray, this.#lastNote] = [this.#lastNote, undefined];
    }
    if (!this.#stray || !(this.#input.shows(this.#stray) || this.#input.hasLeftovers)) return;
    this.#stray = undefined;
    void this.#tidy(async () => true);
  }

  /** Stays busy until it is known whether the box needs clearing, and until it is clear. */
  async #tidy(needed: () => Promise<boolean>): Promise<void> {
    this.#tidying = true;
    if ((await needed()) && !this.#closed && this.#atBox()) await this.#input.clear();
    this.#tidying = false;
    this.#wake();
  }
}
