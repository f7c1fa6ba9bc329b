import { spawnSync } from 'node:child_process';

// In line mode the kernel keeps this much of a line and silently drops the rest.
const LINE_MODE_BYTES = process.platform === 'linux' ? 4095 : 1023;

/** Says why the terminal would cut this text, or returns undefined when all of it will arrive. */
export function whyTooLong(text: string, terminalPath: string): string | undefined {
  const long = text.split('\n').find((line) => Buffer.byteLength(line) > LINE_MODE_BYTES);
  if (long === undefined || readsKeys(terminalPath)) return undefined;
  return (
    `A line of ${Buffer.byteLength(long)} bytes is too long: the program reads its terminal in line mode, ` +
    `which keeps ${LINE_MODE_BYTES}. Send shorter lines, or the path of a file.`
  );
}

/** The program has left line mode, and takes each key as it comes. */
export function readsKeys(terminalPath: string): boolean {
  const { stdout } = spawnSync('/bin/stty', [process.platform === 'linux' ? '-F' : '-f', terminalPath, '-a']);
  return stdout?.includes('-icanon') ?? false;
}
