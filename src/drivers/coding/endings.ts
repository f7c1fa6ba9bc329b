import { taskError } from '../../core/task.js';
import type { Ending } from './cli.js';

/** How long a CLI that looks idle may take to tell of a turn. */
export const ENDING_MS = 3000;

export const SUCCEEDED: Ending = { outcome: 'succeeded', reply: '' };
export const CANCELED: Ending = { outcome: 'canceled', reply: '' };

export function failed(code: string, text: string): Ending {
  return { outcome: 'failed', reply: '', error: taskError(code, text) };
}
