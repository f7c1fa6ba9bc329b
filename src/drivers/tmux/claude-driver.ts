import type { Delivery, DriverEvents, Readiness } from '../../model/driver.js';
import { taskWarning } from '../../model/task.js';
import { variablesOf } from '../../system/process-table.js';
import { readKeys } from '../coding/claude/keys.js';
import { layout, typing } from '../coding/claude/layout.js';
import { CodingDriver } from '../coding/shared/driver.js';
import { Lasting } from '../coding/shared/held-for.js';
import { messageFolderOf } from '../coding/shared/hook-observer.js';
import { frame } from '../coding/shared/message.js';
import type { AgentContext } from '../terminal-driver.js';
import { ClaudeTranscript } from './claude-transcript.js';
import type { Pane } from './pane.js';
import { ScreenWitness } from './screen-observer.js';

const FIRST_BOX_MS = 3000;
const NO_BOX: Readiness = { status: 'waiting', hold: 'a screen that is not its input box' };
const NO_TRANSCRIPT = taskWarning(
  'READ_FROM_SCREEN',
  "Claude Code's transcript was not found. The reply was read off the screen, and no mention in it was sent.",
);

/** Claude Code with no hooks: the coding CLIs' driver, with the screen as its witness. */
export class AdoptedClaude extends CodingDriver {
  readonly #witness: ScreenWitness;

  constructor({ runDir }: AgentContext, { terminal, program }: Pane, events: DriverEvents) {
    const env = variablesOf(program.pid);
    const witness = new ScreenWitness(terminal, messageFolderOf(runDir), new ClaudeTranscript(program.pid, env));
    // It may be long past its start, with a panel of the person's open.
    const boxLate = new Lasting(() => terminal.changed());
    super({ layout, typing, keys: () => readKeys(env), witness: (signals) => witness.tell(signals) }, terminal, {
      readiness: (now) => events.readiness(boxLate.check(now.status === 'starting', FIRST_BOX_MS) ? NO_BOX : now),
      report(report) {
        if (report.kind === 'returned' || report.kind === 'ended') witness.forget(report.taskId);
        if (report.kind !== 'ended' || witness.exact) return events.report(report);
        if (report.taskId !== null && report.reply)
          events.report({ kind: 'warning', taskId: report.taskId, warning: NO_TRANSCRIPT });
        // The screen cannot tell a mention from a line of a file that is quoted.
        events.report({ ...report, said: '' });
      },
    });
    this.#witness = witness;
  }

  override deliver(delivery: Delivery): void {
    this.#witness.expect(delivery, frame(delivery, typing, this.#witness.messageFolder()));
    super.deliver(delivery);
  }
}
