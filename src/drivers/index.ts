import type { DriverName } from '../core/profile.js';
import type { Prepare } from './terminal-driver.js';

/** A host loads only the driver that it runs. */
export const DRIVERS: Record<Exclude<DriverName, 'model'>, () => Promise<{ prepare: Prepare }>> = {
  prompt: () => import('./prompt/index.js'),
  claude: () => import('./claude/index.js'),
  codex: () => import('./codex/index.js'),
  gemini: () => import('./gemini/index.js'),
  opencode: () => import('./opencode/index.js'),
};
