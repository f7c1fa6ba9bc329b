import { plainForms } from './plain-forms.js';

/** Most urgent first. A name's index is its rank in a mailbox and its number in an envelope. */
export const PRIORITIES = ['critical', 'high', 'medium', 'low'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** What the numbers 0 to 5 mean everywhere but in an envelope. */
export const PRIORITY_BY_LEVEL: readonly Priority[] = ['low', 'medium', 'medium', 'high', 'high', 'critical'];

/** Reads a name in any case, or a number on the given scale. */
export function readPriority(
  value: string | number,
  scale: readonly Priority[] = PRIORITY_BY_LEVEL,
): Priority | undefined {
  const text = plainForms(String(value)).trim().toLowerCase();
  return /^\d$/.test(text) ? scale[Number(text)] : PRIORITIES.find((name) => name === text);
}
