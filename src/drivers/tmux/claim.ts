import { SynapseError } from '../../model/errors.js';
import { isAlive } from '../../system/processes.js';
import type { Command, ControlClient } from './control.js';

// The claim is kept on the pane, so that hosts of every Synapse home see it.
const OPTION = '@synapse-host';

/** Marks the pane as this host's. Of two hosts that race, one wins. */
export async function claim(control: ControlClient, pane: string): Promise<void> {
  const read: Command = ['display-message', '-p', '-t', pane, `#{${OPTION}}`];
  let [holder = ''] = await control.run([read]);
  if (holder === '' || (/^\d+$/.test(holder) && !isAlive(Number(holder)))) {
    const ifUnchanged = `#{?#{==:#{${OPTION}},${holder}},${process.pid},#{${OPTION}}}`;
    [, holder = ''] = await control.run([['set-option', '-pF', '-t', pane, OPTION, ifUnchanged], read]);
  }
  if (holder === String(process.pid)) return;
  throw new SynapseError(
    'CONFLICT',
    `The pane ${pane} is already an agent, whose host is process ${holder}. Stop or remove that agent first.`,
  );
}

export async function unclaim(control: ControlClient, pane: string): Promise<void> {
  await control.run([['set-option', '-pu', '-t', pane, OPTION]]);
}
