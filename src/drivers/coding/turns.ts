import type { Report } from '../../core/driver.js';
import { taskWarning } from '../../core/task.js';
import type { Activity, Ending } from './cli.js';
import { CANCELED, ENDING_MS, failed } from './endings.js';
import { causeOf, failure } from './failures.js';
import { pressEsc } from './interrupt.js';
import { Lasting } from './lasting.js';
import type { LiveCli } from './live-cli.js';
import { isAbout } from './reading.js';
import type { Tidier } from './tidier.js';
import { Turn } from './turn.js';

// Gemini CLI can look idle for many seconds while it lays out a long text, so working hooks are trusted for longer.
const STALL_MS = 30_000;

/** Follows the CLI's turns, one at a time, from their start to their end. */
export class Turns {
  current: Turn | undefined;
  /** The witness has named a turn, so it can be expected to name the next. */
  witnessed = false;
  readonly #live: LiveCli;
  readonly #tidier: Tidier;
  readonly #report: (report: Report) => void;
  readonly #endingLate: Lasting;

  constructor(live: LiveCli, tidier: Tidier, report: (report: Report) => void) {
    this.#live = live;
    this.#tidier = tidier;
    this.#report = report;
    this.#endingLate = new Lasting(live.wake);
  }

  begin(key: string | null): Turn {
    this.#endingLate.reset();
    this.#tidier.stray = undefined;
    this.current = new Turn(key, this.#report);
    return this.current;
  }

  /** The turn that the witness has named. Another that is still open ends here. */
  named(key: string): Turn {
    this.witnessed = true;
    const turn = this.current;
    if (turn?.key === null) turn.key = key;
    if (turn?.key === key) return turn;
    if (turn) this.#end(turn, CANCELED);
    return this.begin(key);
  }

  /** Reports the turn's question, its retries and its end. */
  follow(activity: Activity): void {
    const turn = this.current;
    if (!turn) return;
    const { cli, input, witness } = this.#live;
    const { box, view } = input;
    const dialog = this.#live.dialog();
    if (dialog && cli.layout.quota?.test(dialog.text)) {
      // The dialog is the person's to answer, but the sender need not wait for that.
      if (turn.taskId !== null) turn.end(failure(dialog.text), []);
    } else turn.ask(this.#question(turn, activity));

    const retry = activity === 'working' && this.#live.statusRow(cli.layout.retrying);
    if (retry) turn.warn(taskWarning(causeOf(retry) ?? 'RETRYING', retry));

    const patience = turn.key === null || turn.interrupted ? ENDING_MS : STALL_MS;
    const late = this.#endingLate.check(activity === 'idle' && box !== undefined, patience);
    if (activity !== 'idle') return;
    if (turn.key !== null && witness.account(turn.key).ending) this.#end(turn, CANCELED);
    else if (late && box) {
      if (turn.interrupted || turn.taskId === null) return void this.#end(turn, CANCELED);
      turn.warn(taskWarning('SIGNAL_MISSING', 'The program did not report this turn, so it was read off the screen.'));
      const unknown = failed('OUTCOME_UNKNOWN', 'The turn ended with no reply to be found.');
      this.#end(turn, input.reader.ending(view, box) ?? unknown);
    }
  }

  interrupt(turn: Turn): void {
    if (turn.interrupted) return;
    this.#endingLate.reset();
    void pressEsc(this.#live, turn);
  }

  close(exited: Ending): void {
    if (this.current) this.#end(this.current, exited);
    this.#endingLate.reset();
  }

  /** A hook's words are the clearest, and the screen's are used once it has settled and shows something else. */
  #question({ asked }: Turn, activity: Activity): string | null {
    const settled = this.#live.covered();
    const dialog = settled ? this.#live.dialog() : undefined;
    if (dialog) return asked && isAbout(dialog, asked) ? asked : dialog.text;
    if (activity !== 'blocked') return null;
    return asked ?? (settled ? 'It waits for an answer in its terminal.' : null);
  }

  /** Ends the turn as the CLI told it, or else as `otherwise` says. */
  #end(turn: Turn, otherwise: Ending): void {
    const live = this.#live;
    const { said, ending = otherwise } = turn.key === null ? { said: [] } : live.witness.account(turn.key);
    this.current = undefined;
    turn.over = true;
    if (ending.outcome === 'canceled' && !live.closed) this.#tidier.afterCanceled(turn);
    turn.end(ending, said);
    live.wake();
  }
}
