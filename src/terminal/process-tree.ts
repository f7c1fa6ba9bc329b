import { setTimeout as delay } from 'node:timers/promises';
import { ProcessTable, withDescendants } from '../system/process-table.js';
import { signal } from '../system/processes.js';

// Nothing announces the exit of a process that is not our child.
const LOOK_EVERY_MS = 20;

/** Ends all that was started under a session's leader: asks first, and kills what is left after the grace time. */
export async function endDescendants(leader: number, graceMs: number): Promise<void> {
  let left = family(leader, [leader]);
  for (const pid of left) for (const name of ['SIGHUP', 'SIGTERM', 'SIGCONT'] as const) signal(pid, name);
  for (const deadline = Date.now() + graceMs; left.length > 0 && Date.now() < deadline; ) {
    await delay(LOOK_EVERY_MS);
    left = family(leader, [leader, ...left]);
  }
  for (const pid of left) signal(pid, 'SIGKILL');
}

function family(leader: number, known: number[]): number[] {
  const all = new ProcessTable().all();
  const session = all.find(({ pid }) => pid === leader)?.session ?? String(leader);
  return withDescendants(all, (one) => one.session === session || known.includes(one.pid))
    .map(({ pid }) => pid)
    .filter((pid) => pid !== leader);
}
