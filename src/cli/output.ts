import { once } from 'node:events';
import type { Command } from 'commander';

export interface JsonFlag {
  json?: boolean;
}

const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Hangul}\p{Emoji_Presentation}\u3000-\u30ff\uff01-\uff60]/gu;

export function withJson(command: Command): Command {
  return command.option('--json', 'print JSON');
}

/** Agents' text must not steer the person's terminal. */
function harmless(text: string): string {
  return text.replace(/\r\n/g, '\n').replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '\ufffd');
}

/** A result. Into a pipe or a file it goes exactly as it is. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? harmless(text) : text}\n`);
}

/** Resolves when the reader has caught up. Whoever prints without end waits for it, or the text piles up in memory. */
export async function printed(): Promise<void> {
  if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
}

/** Progress or an error. */
export function printErr(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

/** Prints the value as JSON, or else in words. */
export function show<T>({ json }: JsonFlag, value: T, words: (value: T) => string): void {
  const text = json ? JSON.stringify(value, null, 2) : harmless(words(value));
  if (text) print(text);
}

/** The start of a text, on one line. */
export function excerpt(text: string, length: number): string {
  const line = harmless(text.slice(0, 8 * length))
    .replace(/\s+/g, ' ')
    .trim();
  const chars = [...line];
  return chars.length > length ? `${chars.slice(0, length - 1).join('')}…` : line;
}

export function table(rows: string[][]): string {
  const width = (cell: string): number => (/^[ -~]*$/.test(cell) ? cell : cell.replace(WIDE, '..')).length;
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => width(row[column] ?? '')))) ?? [];
  const pad = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - width(cell));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
