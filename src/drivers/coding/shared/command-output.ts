// What a CLI's own command has printed. No hook tells that, so it is read off the screen.
import { taskError } from '../../../model/task.js';
import type { CodingCli, TurnEnding } from './cli.js';
import { CANCELED, failed } from './endings.js';
import { failure } from './failures.js';
import type { Box, CliView } from './view.js';

export const UNKNOWN_COMMAND = /^\W*(?:Unknown|Unrecognized) (?:slash )?command\b/i;
const ERROR = /^\W*Error\b/;
const RULE = /^\s*[─━▀▄]{3}/;
// Hints and modes stand far to the right.
const STATUS = / {30}/;
const ROWS_OF_BOX = 3;
const MARK = /^\s*(?:[⎿∷•■✦✕ℹ]\s+)?/;

/** The rows of the conversation, down to the frame of the box. */
export function rowsAbove({ rows }: CliView, box: Box): string[] {
  const above = rows.slice(0, box.top).map((row) => row.trimEnd());
  const rule = above.findIndex((row, y) => y >= box.top - ROWS_OF_BOX && RULE.test(row));
  return above.slice(0, rule < 0 ? undefined : rule).filter((row) => row && !RULE.test(row) && !STATUS.test(row));
}

/** The rows that have come since `before`, and after the command's echo. The screen may have scrolled. */
export function rowsSince(before: string[], now: string[], command: string): string[] {
  let best = { length: 0, end: 0 };
  // The last rows of before may have been passing ones.
  for (let skip = 0; skip <= ROWS_OF_BOX; skip++) {
    for (let end = 1; end <= now.length; end++) {
      let length = 0;
      while (length < end && now[end - 1 - length] === before[before.length - 1 - skip - length]) length++;
      if (length > best.length) best = { length, end };
    }
  }
  const added = now.slice(best.end);
  return added.slice(added.findLastIndex((row) => row.replace(/^\s*[❯›>$]\s+/, '') === command) + 1);
}

/** The rows without those of this line, which may wrap anywhere. */
export function withoutLine(rows: string[], line = ''): string[] {
  const squeezed = (text: string): string => text.replace(/\s/g, '');
  const [wanted, parts] = [squeezed(line), rows.map((row) => squeezed(row.replace(MARK, '')))];
  for (let start = 0; wanted && start < rows.length; start++) {
    for (let end = start, text = ''; end < rows.length && wanted.startsWith(text); end++) {
      text += parts[end];
      if (text === wanted) return rows.toSpliced(start, end + 1 - start);
    }
  }
  return rows;
}

export function endingOf(rows: string[], layout: CodingCli['layout']): TurnEnding {
  const textFrom = (start: number): string =>
    rows
      .slice(start)
      .map((row) => row.replace(MARK, ''))
      .join('\n');
  const unknown = rows.findIndex((row) => UNKNOWN_COMMAND.test(row));
  if (unknown >= 0) return failed('COMMAND_NOT_FOUND', textFrom(unknown));
  const error = rows.findIndex((row) => ERROR.test(row) || ('failure' in layout && layout.failure.test(row)));
  if (error < 0) return { outcome: 'succeeded', reply: textFrom(0) };
  const text = textFrom(error);
  return /interrupted|cancell?ed/i.test(text) ? { ...CANCELED, error: taskError('CANCELED', text) } : failure(text);
}
