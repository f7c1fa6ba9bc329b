import type { TurnEnd } from '../../model/driver.js';
import { type EndState, type TaskError, taskError } from '../../model/task.js';
import type { Detect, ErrorSource } from './detect.js';

export interface Verdict {
  state: EndState;
  error: TaskError | null;
  warnings: TaskError[];
}

// These say only that something failed. A pattern in the text may say what.
const VAGUE_CODES = ['UNKNOWN_ERROR', 'EXECUTION_FAILED'];
const MOST_WARNINGS = 10;

/** Decides how a task ended: by the program's own word where it gave one, else by the patterns. */
export function judge(end: TurnEnd, detect: Detect, source: ErrorSource): Verdict {
  if (end.outcome === 'canceled') {
    return { state: 'canceled', error: end.error ?? taskError('CANCELED', 'The turn was interrupted.'), warnings: [] };
  }
  if (end.outcome === 'rejected') {
    return {
      state: 'rejected',
      error: end.error ?? taskError('REJECTED', 'The agent declined the task.'),
      warnings: [],
    };
  }
  const warnings: TaskError[] = [];
  let found: TaskError | undefined;
  // Words in the middle of a line may name a failure that is known, but do not make one.
  for (const entry of detect(end.reply, source, end.outcome === 'answered')) {
    if (entry.data.severity === 'error') found ??= entry;
    else if (warnings.length < MOST_WARNINGS) warnings.push(entry);
    if (warnings.length === MOST_WARNINGS && (found || end.outcome === 'succeeded')) break;
  }
  if (end.outcome === 'failed') return { state: 'failed', error: bestCause(end.error, found, detect), warnings };
  if (end.outcome === 'answered' && found) return { state: 'failed', error: found, warnings };
  return { state: 'completed', error: null, warnings };
}

function bestCause(given: TaskError | undefined, inReply: TaskError | undefined, detect: Detect): TaskError {
  if (!given) return inReply ?? taskError('UNKNOWN_ERROR', 'The agent failed and did not say why.');
  if (!VAGUE_CODES.includes(given.code)) return given;
  const named =
    inReply ?? [...detect(given.data.original_output, 'output')].find(({ data }) => data.severity === 'error');
  return named ? { ...named, data: { ...given.data, ...named.data } } : given;
}
