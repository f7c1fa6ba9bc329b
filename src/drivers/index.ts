import type { DriverName } from '../model/profile.js';
import type { Prepare } from './terminal-driver.js';

/** A host loads only the driver that it runs. */
export const DRIVERS: Record<Exclude<DriverName, 'model'>, () => Promise<{ prepare: Prepare }>> = {
  prompt: () => import('./prompt/index.js'),
  claude: () => import('./coding/claude/index.js'),
  codex: () => import('./coding/codex/index.js'),
  gemini: () => import('./coding/gemini/index.js'),
  opencode: () => import('./coding/opencode/index.js'),
};
