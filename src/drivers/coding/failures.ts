import { type TaskError, taskError } from '../../core/task.js';
import type { Ending } from './cli.js';

// For text that a CLI itself marks as a failure, never for a reply.
const CAUSES: [code: string, words: RegExp][] = [
  ['CONTEXT_OVERFLOW', /context.(window|length|limit)|prompt is too long|too many tokens|token count.*exceeds/i],
  ['RATE_LIMIT', /\b429\b|rate.?limit|usage.?limit|quota|resource.exhausted|cooling down|billing/i],
  ['AUTH_ERROR', /\b40[13]\b|unauthori[sz]ed|unauthenticated|authentication|api.key|\/login/i],
  ['NETWORK_ERROR', /network|connect|fetch failed/i],
];

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const SPAN = /(\d+(?:\.\d+)?) ?(ms|[smhd])[a-z]*/gi;
const AFTER = new RegExp(`(?:again|retry|retrying|resets?) (?:in|after) ((?:${SPAN.source},? ?)+)`, 'i');
const AT =
  /(?:again|resets?)(?: at| on)? (?:([a-z]{3}) (\d+)[a-z]*(?:, (\d{4}))?,? (?:at )?)?(\d+)(?::(\d\d))? ?([ap])m/i;

/** The code that fits a CLI's words for a failure. */
export function causeOf(text: string): string | undefined {
  return CAUSES.find(([, words]) => words.test(text))?.[0];
}

/** A failed turn. `detail` is the CLI's own name for the cause, where it gives one. */
export function failure(text: string, detail = ''): Ending & { error: TaskError } {
  const error = taskError(causeOf(`${detail} ${text}`) ?? 'CLI_ERROR', text);
  const reset = error.code === 'RATE_LIMIT' ? resetTime(text, new Date()) : undefined;
  if (reset) error.data.retry_at = reset.toISOString();
  return { outcome: 'failed', reply: '', error };
}

/** Reads "retry in 1m 30s", "resets 3pm" and "try again at Jan 5th, 2027 3:04 PM". The CLIs print local time. */
export function resetTime(text: string, now: Date): Date | undefined {
  const spans = [...(AFTER.exec(text)?.[1] ?? '').matchAll(SPAN)];
  if (spans.length > 0) {
    const lengths = spans.map(([, count, unit = '']) => Number(count) * (UNIT_MS[unit.toLowerCase()] ?? 0));
    return new Date(lengths.reduce((sum, length) => sum + length, now.getTime()));
  }
  const [found, month, day, year, hour, minute = 0, half] = AT.exec(text) ?? [];
  if (!found) return undefined;
  const time = month ? new Date(`${month} ${day} ${year ?? now.getFullYear()}`) : new Date(now);
  time.setHours((Number(hour) % 12) + (half?.toLowerCase() === 'p' ? 12 : 0), Number(minute), 0, 0);
  if (time < now && !month) time.setDate(time.getDate() + 1);
  else if (time < now && !year) time.setFullYear(time.getFullYear() + 1);
  return Number.isNaN(time.getTime()) ? undefined : time;
}
