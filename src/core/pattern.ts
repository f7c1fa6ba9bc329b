import { RE2JS } from 're2js';

/** A user's regular expression. RE2 runs it, so that no pattern can take more than linear time. */
export interface Pattern {
  test(text: string): boolean;
}

/** Throws the engine's own error, which names the fault, when the source is no valid pattern. */
export function compilePattern(source: string, { ignoreCase = false } = {}): Pattern {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(source), ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  return { test: (text) => compiled.test(text) };
}
