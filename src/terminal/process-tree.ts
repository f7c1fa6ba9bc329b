import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { procStat, signal } from '../core/processes.js';

interface Process {
  pid: number;
  parent: number;
  /** The same for all that were started on one terminal, even after their parent has gone. */
  session: string;
}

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

export function allProcesses(): Process[] {
  return process.platform === 'linux' ? fromProc() : fromPs();
}

function family(leader: number, known: number[]): number[] {
  const all = allProcesses();
  const session = all.find(({ pid }) => pid === leader)?.session ?? String(leader);
  const found = new Set(all.filter((one) => one.session === session || known.includes(one.pid)).map(({ pid }) => pid));
  // A Set's loop also visits what is added during it, so this reaches every generation.
  for (const pid of found) for (const one of all) if (one.parent === pid) found.add(one.pid);
  found.delete(leader);
  return [...found];
}

function fromProc(): Process[] {
  return readdirSync('/proc')
    .filter((entry) => /^\d+$/.test(entry))
    .map(Number)
    .flatMap((pid) => {
      const stat = procStat(pid);
      return stat ? [{ pid, ...stat }] : [];
    });
}

// macOS shows no session ids, but a session's processes share their terminal.
function fromPs(): Process[] {
  return execFileSync('/bin/ps', ['-A', '-o', 'pid=,ppid=,tty=,state='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => !state?.startsWith('Z'))
    .map(([pid = '', parent, tty = '?']) => ({
      pid: Number(pid),
      parent: Number(parent),
      session: tty.startsWith('?') ? pid : tty,
    }));
}
