import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where a Claude Code with this environment keeps its settings and transcripts. */
export function claudeFolder({ CLAUDE_CONFIG_DIR, HOME }: NodeJS.ProcessEnv): string {
  return CLAUDE_CONFIG_DIR || join(HOME || homedir(), '.claude');
}
