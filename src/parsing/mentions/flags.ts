import { PRIORITY_BY_LEVEL, readPriority } from '../../model/priority.js';
import { matchAt } from './markdown.js';

export interface FlaggedMessage {
  message: string;
  /** 0 (low) to 5 (critical). */
  priority: number;
  /** The answer goes back to the speaker. */
  response: boolean;
}

const DEFAULT_LEVEL = PRIORITY_BY_LEVEL.indexOf('medium');
const FLAG = /\s*[-－]{2}([a-zａ-ｚ]+)/iy;
const VALUE = /(?:\s*[=＝]\s*|\s+)([-－]?[a-zａ-ｚ\d０-９]+)/iy;
const FLAG_END = /[:：,，、]|(?=\s|$)/y;
const LAST_RESPONSE = /(?<![\w-])[-－]{2}response$/i;

/** Takes `--priority` and `--response` off the front of what follows a name. */
export function readFlags(text: string): FlaggedMessage {
  let priority = DEFAULT_LEVEL;
  let response = false;
  // A priority that means nothing is not guessed at. It stays in the message, where the reader can see it.
  let unread = '';
  let position = 0;
  for (let flag = flagAt(text, 0); flag; flag = flagAt(text, position)) {
    const level = flag.priority === undefined ? priority : readLevel(flag.priority);
    if (level === undefined) unread += text.slice(position, flag.end);
    priority = level ?? priority;
    response ||= flag.priority === undefined;
    position = flag.end;
  }
  return { message: (unread + text.slice(position)).trim(), priority, response };
}

/** As `readFlags`, but `--response` also counts as the last word, where a model may put it. */
export function readModelsFlags(text: string): FlaggedMessage {
  const read = readFlags(text);
  const last = LAST_RESPONSE.exec(read.message);
  return last ? { ...read, message: read.message.slice(0, last.index).trimEnd(), response: true } : read;
}

export function opensWithFlag(text: string): boolean {
  return flagAt(text, 0) !== undefined;
}

/** A flag without `priority` is `--response`. */
function flagAt(text: string, position: number): { end: number; priority?: string } | undefined {
  const flag = matchAt(FLAG, text, position);
  const name = flag?.[1]?.normalize('NFKC').toLowerCase();
  const value = name === 'priority' ? matchAt(VALUE, text, FLAG.lastIndex) : null;
  if (name !== 'response' && !value) return undefined;
  if (!matchAt(FLAG_END, text, value ? VALUE.lastIndex : FLAG.lastIndex)) return undefined;
  return { end: FLAG_END.lastIndex, priority: value?.[1] };
}

function readLevel(value: string): number | undefined {
  const name = readPriority(value);
  if (!name) return undefined;
  const level = Number(value.normalize('NFKC'));
  return Number.isNaN(level) ? PRIORITY_BY_LEVEL.indexOf(name) : level;
}
