import { type TaskError, taskWarning } from '../../model/task.js';

const ECHO_CHARS = 20;

export const CUT_WARNING: TaskError = taskWarning('REPLY_CUT', 'A part of the reply never showed on the screen.');
export const ALTERNATE_SCREEN_WARNING: TaskError = taskWarning(
  'REPLY_CUT',
  'The alternate screen was on, which keeps no history, so a part of the output may be missing.',
);

/** Wrapping and line editors move white space about, so echoes are compared without it. */
export function squash(text: string): string {
  return text.replace(/\s+/g, '');
}

/** The same for text that a program wraps inside a box. */
export function unframed(text: string): string {
  return squash(text).replace(/[│┃║]/g, '');
}

interface Printed {
  /** All lines from the prompt that took the input to the next one. */
  lines: string[];
  input: string;
  /** The input showed as it was typed. */
  echoed: boolean;
  /** The prompt that took the input. */
  prompt: string;
  /** The screen before the input, given when the program has drawn older lines again. */
  before?: string[];
}

/** The program's own text: what follows the echo of the input, without the next prompt. */
export function replyBetween({ lines, input, echoed, prompt, before }: Printed): string {
  const typed = input.split('\n').map(squash);
  const opening = squash(prompt) + typed[0];
  const echoAt = before ? lines.findLastIndex((line) => squash(line) === opening) : 0;
  let own = lines.slice(Math.max(echoAt, 0));
  if (echoAt >= 0) own = echoed ? withoutEcho(own, typed) : [own[0]?.slice(prompt.length) ?? '', ...own.slice(1)];
  else {
    const old = new Set(before?.map((line) => line.trimEnd()));
    const firstNew = own.findIndex((line) => !old.has(line.trimEnd()));
    own = firstNew < 0 ? [] : own.slice(firstNew);
  }
  return joinLines(own);
}

/** The reply in a conversation that also holds the rows that were on the screen `before` the input. */
export function replyAmong(lines: string[], before: string[], input: string): string {
  const old = before.map(squash);
  const isNew = lines.map((line) => {
    const at = old.indexOf(squash(line));
    if (at >= 0) old.splice(at, 1);
    return at < 0 && hasText(line);
  });
  const typed = unframed(input);
  const opening = unframed(input.split('\n', 1)[0] ?? '').slice(0, ECHO_CHARS);
  const echoAt = lines.findIndex((line, at) => isNew[at] && unframed(line).includes(opening));
  if (echoAt < 0) return joinLines(isNew.includes(true) ? lines.slice(isNew.indexOf(true)) : []);

  // The echo goes on for as long as its rows spell the input.
  const echo = unframed(lines[echoAt] ?? '');
  let spelled = echo.slice(echo.indexOf(opening));
  let end = echoAt + 1;
  while (spelled !== typed && end < lines.length && typed.startsWith(spelled + unframed(lines[end] ?? '')))
    spelled += unframed(lines[end++] ?? '');
  return joinLines(lines.slice(end).map((line) => line.trimEnd()));
}

/** Takes the next prompt off the last line. Output without a final line feed stands in front of it. */
export function withoutPrompt(lines: string[], prompt: string): string[] {
  const last = lines.at(-1)?.trimEnd() ?? '';
  const known = prompt.trimEnd();
  // A prompt that changes, like "In [2]:", is taken whole. So is "db>" after ">", unless the word is all the output.
  const front = known && last.endsWith(known) ? last.slice(0, -known.length) : '';
  const named = known.length === 1 && /^\p{L}\S*$/u.test(front) && (lines.length > 2 || lines[0]?.startsWith(last));
  return [...lines.slice(0, -1), named ? '' : front];
}

/** Blank lines at either end are layout, not text. */
export function joinLines(lines: string[]): string {
  return lines.slice(Math.max(0, lines.findIndex(hasText)), lines.findLastIndex(hasText) + 1).join('\n');
}

function hasText(line: string): boolean {
  return line.trim() !== '';
}

function withoutEcho([, ...rest]: string[], typed: string[]): string[] {
  const echoed = typed.slice(1).findIndex((line, at) => !squash(rest[at] ?? '\0').endsWith(line));
  return rest.slice(echoed < 0 ? typed.length - 1 : echoed);
}
