/** Wrapping and line editors move white space about, so echoes are compared without it. */
export function squash(text: string): string {
  return text.replace(/\s+/g, '');
}

export interface Exchange {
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
export function replyBetween({ lines, input, echoed, prompt, before }: Exchange): string {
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

/** Takes the next prompt off the last line. Output without a final line feed stands in front of it. */
export function withoutPrompt(lines: string[], prompt: string): string[] {
  const last = lines.at(-1)?.trimEnd() ?? '';
  const known = prompt.trimEnd();
  // A prompt that changes, like "In [2]:", is taken whole. So is one that merely ends like the last, as "db>" after ">".
  const output = known && last.endsWith(known) && known.length > 1 ? last.slice(0, -known.length) : '';
  return [...lines.slice(0, -1), output];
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
