import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import type { HostSpec } from './spec.js';

/** Runs the program as the person's shell would, with no agent and no hub. Resolves to its exit status. */
export async function runUnwrapped({ profile, args, cwd }: HostSpec): Promise<number> {
  // No shell takes part, so an alias of the program's name is not met again.
  const env = { ...process.env, ...profile.env };
  const child = spawn(profile.command, [...profile.args, ...args], { cwd, env, stdio: 'inherit' });
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  // A terminal sends these two to the program itself.
  const inTerminal = [0, 1, 2].some(isatty);
  for (const signal of ['SIGINT', 'SIGQUIT'] as const) process.on(signal, () => inTerminal || child.kill(signal));
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}
