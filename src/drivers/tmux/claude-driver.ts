import type { Delivery, DriverEvents, Readiness } from '../../core/driver.js';
import type { Terminal } from '../../terminal/terminal.js';
import { layout, typing } from '../claude/interface.js';
import { CodingDriver } from '../coding/driver.js';
import { messageFolderOf } from '../coding/hook-witness.js';
import { Lasting } from '../coding/lasting.js';
import { frame } from '../coding/message.js';
import type { AgentContext } from '../terminal-driver.js';
import { ScreenWitness } from './screen-witness.js';

const FIRST_BOX_MS = 3000;
const NO_BOX: Readiness = { status: 'waiting', hold: 'a screen that is not its input box' };

/** Claude Code with no hooks: the coding CLIs' driver, with the screen as its witness. */
export class AdoptedClaude extends CodingDriver {
  readonly #witness: ScreenWitness;

  constructor({ runDir }: AgentContext, terminal: Terminal, events: DriverEvents) {
    const witness = new ScreenWitness(terminal, messageFolderOf(runDir));
    // It may be long past its start, with a panel of the person's open.
    const boxLate = new Lasting(() => terminal.changed());
    super({ layout, typing, witness: (signals) => witness.tell(signals) }, terminal, {
      readiness: (now) => events.readiness(boxLate.check(now.status === 'starting', FIRST_BOX_MS) ? NO_BOX : now),
      report(report) {
        if (report.kind === 'returned' || report.kind === 'ended') witness.forget(report.taskId);
        events.report(report);
      },
    });
    this.#witness = witness;
  }

  override deliver(delivery: Delivery): void {
    this.#witness.expect(delivery, frame(delivery, typing, this.#witness.messageFolder()));
    super.deliver(delivery);
  }
}
