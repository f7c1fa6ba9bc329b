import { drivePane } from '../drivers/tmux/index.js';
import { Pane } from '../drivers/tmux/pane.js';
import { AGENT_VARIABLE } from '../system/credentials/credential.js';
import { leavePaneCredential } from '../system/credentials/pane-credential.js';
import type { ProgramSource } from './program.js';
import type { HostSpec } from './spec.js';

/** Takes hold of a program that already runs in a tmux pane. */
export async function adoptPane({ address, pid }: NonNullable<HostSpec['pane']>): Promise<ProgramSource> {
  const pane = await Pane.adopt(address, pid);
  return {
    async start(context, display, events) {
      leavePaneCredential(context.runDir, pid, context.launch.env[AGENT_VARIABLE] ?? '');
      display.connect(pane.terminal, () => {});
      const driver = drivePane(context, pane, events);
      events.started(pid);
      pane.mirror();
      return { driver, exited: pane.ended.then((how) => ({ status: 0, how })), end: () => pane.release() };
    },
    abandon: () => pane.release(),
  };
}
