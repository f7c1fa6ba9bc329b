import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { ifReadable } from '../system/processes.js';

/** The folder that a running program is in, if the system tells. */
export function folderOf(pid: number): string | undefined {
  if (process.platform === 'linux') return ifReadable(() => readlinkSync(`/proc/${pid}/cwd`));
  const { stdout } = spawnSync('/usr/sbin/lsof', ['-a', '-d', 'cwd', '-F', 'n0', '-p', String(pid)], {
    encoding: 'utf8',
    // In any other locale it prints a Japanese name as escapes.
    env: { LC_ALL: 'en_US.UTF-8' },
  });
  return /\0n(\/[^\0]*)/.exec(stdout ?? '')?.[1];
}

/** The environment that another's program was started with. Only Linux tells it exactly. */
export function environmentOf(pid: number): Record<string, string> | undefined {
  const entries = ifReadable(() => readFileSync(`/proc/${pid}/environ`, 'utf8'))?.matchAll(/([^=\0]+)=([^\0]*)\0/g);
  return entries && Object.fromEntries([...entries].map(([, name, value]) => [name, value]));
}
