import { layout } from '../coding/claude/layout.js';
import type { TurnEnding } from '../coding/shared/cli.js';
import { CANCELED } from '../coding/shared/endings.js';
import { failure } from '../coding/shared/failures.js';
import { statusRow } from '../coding/shared/reading.js';
import type { Box, CliView } from '../coding/shared/view.js';
import { squash } from '../prompt/reply.js';

const INDENT = 2;
const INDENTED = /^(?: {2}|\s*$)/;
// The box's border, and the row for notices above that.
const ROWS_ABOVE_BOX = 2;
const TOOL_RESULT = /^ {2}⎿/;
const INTERRUPTED = /^ {2}⎿\s+Interrupted/;
const LIMIT = /^ {2}⎿\s+(?=You['’](?:ve (?:hit|reached|used) your|re out of) )/;
const TOOL_CALL = /^\S [\w:. -]+(?: \(MCP\))?\(/;
const LIST_ITEM = /^\s*(?:[-*•│┌├└]|\d+\. )/;
const WIDE = /[\p{Script=Han}\p{Script=Hangul}\p{Emoji_Presentation}\u3000-\u30ff\uff01-\uff60]/gu;

export interface TurnText {
  /** Claude's own messages, without tool calls and their output. */
  said: string[];
  ending: TurnEnding | undefined;
  prompts: number;
  /** It has ended at a limit of the subscription. */
  limited: boolean;
}

export function conversationRows({ rows }: CliView, box: Box): string[] {
  return rows.slice(0, Math.max(0, box.top - ROWS_ABOVE_BOX)).map((row) => row.trimEnd());
}

/** The spinner or its hint shows. A prompt or a reply that only speaks of them does not count. */
export function showsWork(view: CliView, box: Box): boolean {
  const isText = (row: string, y: number): boolean =>
    layout.prompt.test(row) || (y < box.top && (INDENTED.test(row) || layout.reply.test(row)));
  const status = { ...view, rows: view.rows.map((row, y) => (isText(row, y) ? '' : row)) };
  return [layout.busy, layout.retrying].some((pattern) => statusRow(status, box, pattern) !== undefined);
}

/** The row of the last prompt that opens with this text, or of the last prompt of all. -1 when there is none. */
export function echoOf(rows: string[], opening: string | undefined): number {
  return rows.findLastIndex((row, y) => {
    if (!layout.prompt.test(row)) return false;
    return squash(blockAt(rows, y).join('').slice(INDENT)).startsWith(squash(opening ?? ''));
  });
}

/** Reads a turn from its rows. Each part starts with a mark in the first column, and goes on indented. */
export function readTurn(rows: string[], columns: number): TurnText {
  const turn: TurnText = { said: [], ending: undefined, prompts: 0, limited: false };
  rows.forEach((row, y) => {
    if (INTERRUPTED.test(row)) turn.ending = CANCELED;
    // The first rows may be the rest of a reply whose start has gone.
    const headless = y === 0 && INDENTED.test(row);
    if (layout.prompt.test(row)) turn.prompts++;
    else if (LIMIT.test(row)) {
      turn.ending = failure(blockAt(rows, y).join(' ').replace(LIMIT, '').replace(/\s+/g, ' ').trim());
      turn.limited = true;
    } else if (layout.failure.test(row)) {
      // What follows a limit only says whether Claude Code will wait for its end.
      if (!turn.limited) turn.ending = failure(unwrap(blockAt(rows, y), columns));
    } else if (layout.reply.test(row) || headless) {
      const text = unwrap(ownRows(blockAt(rows, y)), columns);
      if (text === '') return;
      turn.said.push(text);
      turn.limited = false;
      turn.ending = { outcome: 'answered', reply: text };
    }
  });
  return turn;
}

function blockAt(rows: string[], start: number): string[] {
  let end = start + 1;
  while (end < rows.length && INDENTED.test(rows[end] ?? '')) end++;
  return rows.slice(start, end);
}

/** A tool's output follows the paragraph that names the call. */
function ownRows(block: string[]): string[] {
  const result = block.findIndex((row) => TOOL_RESULT.test(row));
  if (result < 0) return block;
  return TOOL_CALL.test(block[0] ?? '') ? [] : block.slice(0, Math.max(0, block.lastIndexOf('', result)));
}

/** Joins a row to the one above where its first word would not have fitted there. */
function unwrap(block: string[], columns: number): string {
  const pieces = block.map((row, y) => {
    const above = block[y - 1];
    const text = row.slice(INDENT);
    const [word] = /\S+/.exec(text) ?? [];
    if (!above || !word || LIST_ITEM.test(text) || width(above) + 1 + width(word) <= columns) return `\n${text}`;
    const lastWord = above.slice(above.lastIndexOf(' ') + 1);
    const wordWasSplit = width(above) >= columns - 1 && width(lastWord + word) > columns - INDENT;
    return (wordWasSplit ? '' : ' ') + text.trimStart();
  });
  return pieces.join('').trim();
}

function width(text: string): number {
  return text.replace(WIDE, '..').length;
}
