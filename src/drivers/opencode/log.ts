import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Launch } from '../../terminal/pty.js';
import type { Ending } from '../coding/cli.js';
import { blocked } from '../coding/endings.js';

const THROWN = /^timestamp=(\S+) level=ERROR .*? error="(?:Error: )?((?:\\.|[^"\\])*)".*\bat chat\.message\b/gm;

/** When a plugin throws at a prompt, the screen says only "Unexpected server error". The plugin's words are in the log. */
export function refusalInLog({ env }: Launch, since: Date): Ending | undefined {
  const data = env.XDG_DATA_HOME || join(env.HOME || homedir(), '.local/share');
  try {
    const log = readFileSync(join(data, 'opencode/log/opencode.log'), 'utf8');
    const [, , reason] = [...log.matchAll(THROWN)].findLast(([, time = '']) => new Date(time) >= since) ?? [];
    return reason === undefined ? undefined : blocked(JSON.parse(`"${reason}"`));
  } catch {
    return undefined;
  }
}
