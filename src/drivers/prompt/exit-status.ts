import { randomBytes } from 'node:crypto';
import type { TurnEnd } from '../../model/driver.js';
import { taskError } from '../../model/task.js';
import type { Screen } from '../../terminal/screen.js';

const INTERRUPTED = 130;
// zsh puts this sign after output that lacks a final line feed, and fills the row.
const NO_LINE_FEED = /[%#] {2,}$/;

export type CommandOutcome = Pick<TurnEnd, 'outcome' | 'error'>;

/** Marks of any other program, such as a shell behind ssh or a recording that is printed, lack this. */
export function newMarkId(): string {
  return randomBytes(4).toString('hex');
}

/** Hears the fields of each OSC 133 mark that bears the id. */
export function onMark({ xterm }: Screen, id: string, heard: (fields: string[]) => void): void {
  xterm.parser.registerOscHandler(133, (data) => {
    const fields = data.split(';');
    if (fields.includes(`aid=${id}`)) heard(fields);
    return true;
  });
}

/** `touched` says that the person may have pressed Ctrl+C. */
export function outcomeOf(status: number, touched: boolean): CommandOutcome {
  if (status === INTERRUPTED && touched) return { outcome: 'canceled' };
  if (Number.isNaN(status)) return { outcome: 'answered' };
  if (status === 0) return { outcome: 'succeeded' };
  const error = taskError('EXECUTION_FAILED', `It ended with exit status ${status}.`);
  return { outcome: 'failed', error: { ...error, data: { ...error.data, exit_code: status } } };
}

/** Gets the exit status from a shell that marks nothing by itself, by a second command on the same line. */
export class StatusRequest {
  #status: number | undefined;
  readonly #id = newMarkId();

  constructor(screen: Screen) {
    onMark(screen, this.#id, ([, status]) => (this.#status = Number(status)));
  }

  get answered(): boolean {
    return this.#status !== undefined;
  }

  after(command: string): string {
    this.#status = undefined;
    return `${command}; printf '\\033]133;D;%s;aid=${this.#id}\\a' $? >/dev/tty`;
  }

  end(printed: string): CommandOutcome & { reply: string } {
    const reply = printed.replace(NO_LINE_FEED, '');
    return { ...this.#outcome(reply), reply };
  }

  #outcome(reply: string): CommandOutcome {
    if (this.#status !== undefined) return outcomeOf(this.#status, true);
    // A shell drops the rest of the line after Ctrl+C, and after an error such as that of ${unset?}.
    if (reply.endsWith('^C')) return { outcome: 'canceled' };
    return { outcome: 'failed', error: taskError('OUTCOME_UNKNOWN', 'The shell gave no exit status for it.') };
  }
}
