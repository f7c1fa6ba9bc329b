import { readFileSync } from 'node:fs';

/** The `.jsonl` files beside this one hold model-labelled examples, one a line. */
export function readCases<Case>(name: string): Case[] {
  const text = readFileSync(new URL(name, import.meta.url), 'utf8');
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
