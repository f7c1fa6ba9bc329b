import { adopterOf } from '../drivers/tmux/adoption.js';
import { Pane } from '../drivers/tmux/pane.js';
import type { Profile } from '../model/profile.js';
import { AGENT_VARIABLE } from '../system/credentials/credential.js';
import { leavePaneCredential } from '../system/credentials/pane-credential.js';
import type { ProgramSource } from './program-source.js';
import type { HostSpec } from './spec.js';

/** Takes hold of a program that already runs in a tmux pane. */
export async function adoptPane(
  { address, pid }: NonNullable<HostSpec['pane']>,
  profile: Profile,
): Promise<ProgramSource> {
  const drivePane = await adopterOf(profile)();
  const pane = await Pane.adopt(address, pid);
  return {
    async start(context, events, display) {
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
