import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Launch } from '../../../terminal/pty.js';
import type { TurnEnding } from '../shared/cli.js';
import { blocked } from '../shared/endings.js';
import { failure } from '../shared/failures.js';

const THROWN = /^timestamp=(\S+) level=ERROR .*? message=failed .*?error="(?:Error: )?((?:\\.|[^"\\])*)"(.*)/gm;

/** When a plugin throws at a prompt, the screen says only "Unexpected server error". The plugin's words are in the log. */
export function refusalInLog({ env }: Launch, since: Date): TurnEnding | undefined {
  const data = env.XDG_DATA_HOME || join(env.HOME || homedir(), '.local/share');
  try {
    const log = readFileSync(join(data, 'opencode/log/opencode.log'), 'utf8');
    const [, , quoted, stack = ''] =
      [...log.matchAll(THROWN)].findLast(([, time = '']) => new Date(time) >= since) ?? [];
    if (quoted === undefined) return undefined;
    const reason: string = JSON.parse(`"${quoted}"`);
    return stack.includes('chat.message') ? blocked(reason) : failure(reason);
  } catch {
    return undefined;
  }
}
