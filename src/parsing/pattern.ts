import { RE2JS } from 're2js';
import { SynapseError } from '../model/errors.js';
import { OUT_OF_TIME, within } from '../system/time-limit.js';

/** A user's regular expression. `test` throws SLOW_PATTERN once the pattern has held up the event loop too long. */
export interface Pattern {
  test(text: string): boolean;
}

export const SLOW_PATTERN = 'SLOW_PATTERN';
export const PATTERN_TIME_LIMIT_MS = 500;
// The engine takes at worst a step for each instruction and character. This many are over in some tens of
// milliseconds, so no clock judges them, and a busy machine cannot fail an ordinary match.
const FREE_STEPS = 1_000_000;
// Ten times what an ordinary pattern takes. It is not counted, so that a long text does not make a pattern slow.
const ALLOWED_CHARS_PER_MS = 4000;
const CHARS_PER_CALL = 8;
const SHOWN_CHARS = 60;

/**
 * RE2 takes linear time, but `a.{999}b` on a reply of megabytes is still minutes, hence the time limit.
 * Throws the engine's own error, which names the fault, when the source is no valid pattern.
 */
export function compilePattern(
  source: string,
  { ignoreCase = false, timeLimit = PATTERN_TIME_LIMIT_MS } = {},
): Pattern {
  const compile = (): RE2JS => RE2JS.compile(RE2JS.translateRegExp(source), ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  let compiled = compile();
  const instructions = compiled.programSize();
  /** Since the event loop last had its turn. */
  let used: { steps: number; ms: number; waitedBefore?: number } | undefined;

  function test(text: string): boolean {
    if (!used) queueMicrotask(() => (used = undefined));
    used ??= { steps: 0, ms: 0 };
    const steps = instructions * text.length;
    used.steps += steps;
    if (used.steps <= FREE_STEPS) return compiled.test(text);
    used.waitedBefore ??= waitedMs();
    if (used.ms >= timeLimit) {
      // Time in which a busy machine ran other programs is not the pattern's.
      const waited = waitedMs();
      used.ms -= Math.max(waited - used.waitedBefore, 0);
      used.waitedBefore = waited;
    }
    if (used.ms >= timeLimit) throw tooSlow(source);
    used.ms -= (text.length + CHARS_PER_CALL) / ALLOWED_CHARS_PER_MS;

    const start = performance.now();
    const found = steps <= FREE_STEPS ? compiled.test(text) : within(timeLimit - used.ms, () => compiled.test(text));
    used.ms += performance.now() - start;
    if (found !== OUT_OF_TIME) return found;
    used.ms = Number.POSITIVE_INFINITY;
    compiled = compile(); // Its caches may be half written.
    throw tooSlow(source);
  }
  return { test };
}

export function showPattern(source: string): string {
  return `"${source.length > SHOWN_CHARS ? `${source.slice(0, SHOWN_CHARS)}…` : source}"`;
}

/** How long this process has not been running, since it started. */
function waitedMs(): number {
  const { user, system } = process.cpuUsage();
  return performance.now() - (user + system) / 1000;
}

function tooSlow(source: string): SynapseError {
  return new SynapseError(
    SLOW_PATTERN,
    `The pattern ${showPattern(source)} was too slow, and was stopped. Simplify it, above all its {counts}.`,
  );
}
