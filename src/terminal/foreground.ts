import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { procStat } from '../core/processes.js';

/** A live process on a terminal. */
export interface Running {
  pid: number;
  parent: number;
  group: number;
  /** The process group that gets its terminal's input. */
  foreground: number;
  /** Changes when the process becomes another program. Its arguments also change when it only sets its title. */
  executable: string;
  args: string[];
}

export function readProcess(pid: number): Running | undefined {
  return process.platform === 'linux' ? fromProc(pid) : fromPs(pid);
}

/** A process, its parent, and so on. */
export function lineage(pid: number): Running[] {
  const found = pid > 1 ? readProcess(pid) : undefined;
  return found ? [found, ...lineage(found.parent)] : [];
}

/** Who gets the terminal's input: the program, a job that it started, or something else. */
export function inFrontOf(program: Running): 'itself' | 'its job' | 'another' {
  if (program.foreground === program.group) return 'itself';
  const front = lineage(program.foreground);
  // A job's first process may have ended while the rest runs on.
  return front.length === 0 || front.some(({ pid }) => pid === program.pid) ? 'its job' : 'another';
}

function fromProc(pid: number): Running | undefined {
  const stat = procStat(pid);
  if (!stat) return undefined;
  const args = orEmpty(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
  // An update that replaces the file of a running program adds this.
  const executable = orEmpty(() => readlinkSync(`/proc/${pid}/exe`)).replace(/ \(deleted\)$/, '');
  return { pid, ...stat, executable, args: args.split('\0').filter(Boolean) };
}

// The process may belong to another user, as under sudo, or have just ended.
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

function fromPs(pid: number): Running | undefined {
  const columns = ['state', 'ppid', 'pgid', 'tpgid', 'ucomm', 'args'].flatMap((name) => ['-o', `${name}=`]);
  const { stdout } = spawnSync('/bin/ps', ['-ww', ...columns, '-p', String(pid)], { encoding: 'utf8' });
  const [state, parent, group, foreground, executable = '', ...args] = stdout.trim().split(/\s+/);
  if (!state || state.startsWith('Z')) return undefined;
  return { pid, parent: Number(parent), group: Number(group), foreground: Number(foreground), executable, args };
}
