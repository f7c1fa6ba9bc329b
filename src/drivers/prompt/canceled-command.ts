import { afterAwake } from '../../system/awake.js';
import { ProcessTable, type Running, terminalAt, withDescendants } from '../../system/process-table.js';
import { signal } from '../../system/processes.js';
import type { Device } from '../../terminal/terminal.js';

// Time to clean up, after the interrupt and again after SIGTERM.
const GRACE_MS = 5000;
const TICK_MS = 10;
// Ignored unless a program asks for it. The shipped start-up files then give up the message, whatever it did to SIGINT.
const GIVE_UP = 'SIGURG';

export interface CanceledTurn {
  startedAt: number;
  /** The prompt has not come back. */
  open(): boolean;
  /** Whether its processes may be ended now. */
  mayEnd(): boolean;
  /** Nothing has helped. */
  stuck(): void;
}

/** Ends what a canceled turn has started in the foreground, if the interrupt does not. The program itself is spared. */
export class CanceledCommand {
  readonly #device: Device;
  readonly #turn: CanceledTurn;
  #started: Running[];
  #rounds = 0;

  /** Make it before the interrupt, while the command is still in the foreground. */
  constructor(device: Device, turn: CanceledTurn) {
    this.#device = device;
    this.#turn = turn;
    const all = new ProcessTable().all();
    this.#started = withDescendants(all, this.#isNewInFront(all));
    this.#later();
  }

  #later(): void {
    afterAwake(GRACE_MS, () => this.#press());
  }

  #press(): void {
    const open = this.#turn.open();
    if (!open && this.#started.length === 0) return;
    if (this.#turn.mayEnd()) this.#signal(open, this.#rounds === 0 ? 'SIGTERM' : 'SIGKILL');
    this.#rounds++;
    if (open && this.#rounds > 1) this.#turn.stuck();
    if (open || this.#rounds === 1) this.#later();
  }

  #signal(open: boolean, name: NodeJS.Signals): void {
    const all = new ProcessTable().all();
    const isNew = open ? this.#isNewInFront(all) : () => false;
    const isKnown = (one: Running): boolean =>
      this.#started.some(({ pid, group }) => pid === one.pid && group === one.group);
    const started = withDescendants(all, (one) => isKnown(one) || isNew(one));
    this.#started = started;
    if (open) {
      const isShell = (one: Running): boolean =>
        !started.includes(one) &&
        started.some(
          ({ parent, group, foreground }) => parent === one.pid && group === foreground && group !== one.group,
        );
      // A shell that has not had the interrupt itself would go on with its next command.
      for (const { pid } of all.filter(isShell)) for (const first of ['SIGINT', GIVE_UP] as const) signal(pid, first);
      for (const { pid } of all.filter(this.#isInFront())) signal(pid, GIVE_UP);
    }
    for (const { pid } of started) signal(pid, name);
  }

  #isInFront(): (one: Running) => boolean {
    const ours = terminalAt(this.#device.path);
    return ({ terminal, group, foreground }) => terminal === ours && group === foreground;
  }

  #isNewInFront(all: Running[]): (one: Running) => boolean {
    const inFront = this.#isInFront();
    // Start times are rough, so the program is told by its place: it is the child of our session leader.
    const leaders = all.filter(({ parent }) => parent === process.pid).map(({ pid }) => pid);
    return (one) => inFront(one) && one.startedAt >= this.#turn.startedAt - TICK_MS && !leaders.includes(one.parent);
  }
}
