import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { ifReadable, procStat } from './processes.js';

/** A live process. */
export interface Running {
  pid: number;
  parent: number;
  group: number;
  /** The process group that gets its terminal's input. */
  foreground: number;
  /** The same for all that were started on one terminal, even after their parent has gone. */
  session: string;
  /** As `terminalAt` names it. */
  terminal: string;
  /** As `Date.now()` counts. It may be late by a second on macOS, and by a little on Linux. */
  startedAt: number;
  /** Changes when the process becomes another program. Its arguments also change when it only sets its title. */
  readonly executable: string;
  readonly args: string[];
}

const MS_PER_TICK = 10;
const PS_COLUMNS = ['pid', 'state', 'ppid', 'pgid', 'tpgid', 'tty', 'etime', 'ucomm', 'args'];
let ownTicks: number | undefined;

/** The processes at about one moment. Linux has a file for each; elsewhere one run of `ps` tells of all. */
export class ProcessTable {
  readonly #listed = process.platform === 'linux' ? undefined : new Map(fromPs('-A').map((one) => [one.pid, one]));

  get(pid: number): Running | undefined {
    return this.#listed ? this.#listed.get(pid) : fromProc(pid);
  }

  all(): Running[] {
    if (this.#listed) return [...this.#listed.values()];
    return readdirSync('/proc').flatMap((entry) => (/^\d+$/.test(entry) && fromProc(Number(entry))) || []);
  }

  /** A process, its parent, and so on. */
  lineage(pid: number): Running[] {
    const found = pid > 1 ? this.get(pid) : undefined;
    return found ? [found, ...this.lineage(found.parent)] : [];
  }
}

export function readProcess(pid: number): Running | undefined {
  return process.platform === 'linux' ? fromProc(pid) : fromPs('-p', String(pid))[0];
}

/** The variables that a process was started with, exactly. Only Linux tells them, and only of this user's processes. */
export function environmentOf(pid: number): Record<string, string> | undefined {
  const entries = ifReadable(() => readFileSync(`/proc/${pid}/environ`, 'utf8'))?.split('\0');
  return entries && toVariables(entries);
}

/** The same as far as any system tells. `ps` parts variables by spaces only, so a value may be cut short. */
export function variablesOf(pid: number): Record<string, string> {
  if (process.platform === 'linux') return environmentOf(pid) ?? {};
  const line = ps('-E', '-o', 'command=', '-p', String(pid)).trimEnd();
  return toVariables(line.split(/ (?=\w+=)/));
}

function toVariables(entries: string[]): Record<string, string> {
  return Object.fromEntries(entries.filter((entry) => entry.indexOf('=') > 0).map((entry) => entry.split(/=(.*)/s)));
}

/** The folder that a process is in, if the system tells. */
export function folderOf(pid: number): string | undefined {
  if (process.platform === 'linux') return ifReadable(() => readlinkSync(`/proc/${pid}/cwd`));
  const { stdout } = spawnSync('/usr/sbin/lsof', ['-a', '-d', 'cwd', '-F', 'n0', '-p', String(pid)], {
    encoding: 'utf8',
    // In any other locale it prints a Japanese name as escapes.
    env: { LC_ALL: 'en_US.UTF-8' },
  });
  return /\0n(\/[^\0]*)/.exec(stdout ?? '')?.[1];
}

export function terminalAt(path: string): string | undefined {
  if (process.platform !== 'linux') return path.replace('/dev/', '');
  return statSync(path, { throwIfNoEntry: false })?.rdev.toString();
}

/** The processes that pass the test, and all their descendants. */
export function withDescendants(all: Running[], passes: (one: Running) => boolean): Running[] {
  const found = new Set(all.filter(passes));
  // A Set's loop also visits what is added during it, so this reaches every generation.
  for (const { pid } of found) for (const one of all) if (one.parent === pid) found.add(one);
  return [...found];
}

function fromProc(pid: number): Running | undefined {
  const stat = procStat(pid);
  if (!stat) return undefined;
  const { device, ticks, ...place } = stat;
  ownTicks ??= procStat(process.pid)?.ticks ?? 0;
  let executable: string | undefined;
  let args: string[] | undefined;
  return {
    pid,
    ...place,
    terminal: String(device),
    startedAt: performance.timeOrigin + (ticks - ownTicks) * MS_PER_TICK,
    // Read on first use, since most processes of a table are passed over.
    get executable() {
      // An update that replaces the file of a running program adds this.
      executable ??= orEmpty(() => readlinkSync(`/proc/${pid}/exe`)).replace(/ \(deleted\)$/, '');
      return executable;
    },
    get args() {
      args ??= orEmpty(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))
        .split('\0')
        .filter(Boolean);
      return args;
    },
  };
}

function orEmpty(read: () => string): string {
  return ifReadable(read) ?? '';
}

function ps(...args: string[]): string {
  // A sandbox may forbid it.
  return spawnSync('/bin/ps', ['-ww', ...args], { encoding: 'utf8', maxBuffer: Infinity }).stdout ?? '';
}

function fromPs(...which: string[]): Running[] {
  const columns = PS_COLUMNS.flatMap((name) => ['-o', `${name}=`]);
  return ps(...columns, ...which)
    .split('\n')
    .flatMap((line) => {
      const [pid = '', state, parent, group, foreground, terminal = '?', age = '', executable = '', ...args] = line
        .trim()
        .split(/\s+/);
      if (!state || state.startsWith('Z')) return [];
      const [seconds = 0, minutes = 0, hours = 0, days = 0] = age.split(/[-:]/).map(Number).reverse();
      return {
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        foreground: Number(foreground),
        // macOS shows no session ids, but a session's processes share their terminal.
        session: terminal.startsWith('?') ? pid : terminal,
        terminal,
        startedAt: Date.now() - (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000,
        executable,
        args,
      };
    });
}
