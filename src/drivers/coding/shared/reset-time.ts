const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
// A service may refuse for a while after the reset that it names. That time is past, not tomorrow's or next week's.
const OVERDUE_MS = 30 * MINUTE_MS;

const WEEKDAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

const SPAN = /(\d+(?:\.\d+)?) ?(ms|[smhd])[a-z]*/gi;
const AFTER = new RegExp(`(?:again|retry|retrying|resets?) (?:in|after) ((?:${SPAN.source},? ?)+)`, 'i');
const AT = new RegExp(
  [
    '(?:again|resets?)(?: at| on)?',
    `(?: (?<weekday>${WEEKDAYS.join('|')})[a-z]*,?)?`,
    `(?: (?<month>${MONTHS.join('|')})[a-z]* (?<day>\\d\\d?)[a-z]*(?:,? (?<year>\\d{4}))?,?)?`,
    '(?:(?: at)? (?<hour>\\d\\d?)(?::(?<minute>\\d\\d))? ?(?<half>[ap])m)?',
    '(?: \\((?<zone>[\\w/+-]+)\\))?',
  ].join(''),
  'gi',
);

type Named = Partial<Record<'weekday' | 'month' | 'day' | 'year' | 'hour' | 'minute' | 'half' | 'zone', string>>;

/**
 * When a limit is over, from words such as "retry in 1m 30s", "resets Mon 3pm (Asia/Tokyo)" and "try again at
 * Jan 5th, 2027 3:04 PM". Undefined when they name no time that is still to come.
 */
export function resetTime(text: string, now: Date): Date | undefined {
  const words = text.replace(/\s+/g, ' ');
  const spans = [...(AFTER.exec(words)?.[1] ?? '').matchAll(SPAN)];
  const lengths = spans.map(([, count, unit = '']) => Number(count) * (UNIT_MS[unit.toLowerCase()] ?? 0));
  const named = [...words.matchAll(AT)].find(({ groups }) => groups?.hour ?? groups?.month)?.groups;
  const time = new Date(
    lengths.length > 0
      ? lengths.reduce((sum, length) => sum + length, now.getTime())
      : ((named && endOfMinute(named, now.getTime())) ?? Number.NaN),
  );
  return time >= now ? time : undefined;
}

/** The CLIs cut the seconds off, so the limit may last to the end of the minute that they name. */
function endOfMinute(named: Named, now: number): number | undefined {
  const offsetAt = offsetsOf(named.zone);
  const hour = (Number(named.hour ?? 0) % 12) + (named.half?.toLowerCase() === 'p' ? 12 : 0);
  const sinceMidnight = hour * HOUR_MS + (Number(named.minute ?? 0) + 1) * MINUTE_MS;
  const margin = named.hour ? OVERDUE_MS : DAY_MS;
  return fittingDays(named, now + offsetAt(now))
    .map((day) => day + sinceMidnight)
    .map((onClock) => onClock - offsetAt(onClock - offsetAt(onClock)))
    .find((time) => time > now - margin);
}

/** The days near today that the words fit, in order. These times are readings of a clock, counted as if it showed UTC. */
function fittingDays({ weekday, month, day, year }: Named, clock: number): number[] {
  if (month) {
    const thisYear = new Date(clock).getUTCFullYear();
    const years = year ? [Number(year)] : [thisYear - 1, thisYear, thisYear + 1];
    return years.map((one) => Date.UTC(one, MONTHS.indexOf(month.toLowerCase()), Number(day)));
  }
  const yesterday = clock - (clock % DAY_MS) - DAY_MS;
  return Array.from({ length: WEEKDAYS.length + 2 }, (_, count) => yesterday + count * DAY_MS).filter(
    (one) => !weekday || WEEKDAYS[new Date(one).getUTCDay()] === weekday.toLowerCase(),
  );
}

/** How far a zone's clock is ahead of UTC at a time. The CLIs print local time where they name no zone. */
function offsetsOf(timeZone: string | undefined): (time: number) => number {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    // The parentheses held something else.
    return offsetsOf(undefined);
  }
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
  };
}
