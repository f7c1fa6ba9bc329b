import { plainForms } from '../model/plain-forms.js';

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const DURATION_HELP = 'a duration such as 500ms, 30s, 5m, 2h or 7d';

/** Milliseconds, or undefined when the text is no duration. A bare number is refused: its unit would be a guess. */
export function readDuration(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*([a-z]+)$/.exec(plainForms(text).trim().toLowerCase()) ?? [];
  const scale = Object.hasOwn(UNITS, unit) ? UNITS[unit] : undefined;
  return scale === undefined ? undefined : Math.round(Number(amount) * scale);
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
