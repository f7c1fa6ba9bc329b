import { messageOf } from '../model/errors.js';
import { OUT_OF_TIME, within } from '../system/time-limit.js';
import { compilePattern, showPattern } from './pattern.js';

// Escapes and character classes are matched too, so that `\(?=` and `[\1]` are stepped over.
const TOKENS = /(\(\?<?[=!]|\\[1-9]|\\k<)|\\.|\[(?:\\.|[^\]\\])*\]?/gs;
const LONGEST_PATTERN = 10_000;
// Counts multiply: a short source can spell out millions of instructions.
const COMPILE_MS = 2000;

/** Why a user's regular expression cannot be used, or undefined when it can. */
export function patternFault(source: string): string | undefined {
  const invalid = (cause: string): string => `${showPattern(source)} is not a valid pattern: ${cause}`;
  if (source.length > LONGEST_PATTERN) return invalid(`it is longer than ${LONGEST_PATTERN} characters`);
  // Looked for first, because the engine would read a named backreference as plain letters.
  if ([...source.matchAll(TOKENS)].some(([, unsupported]) => unsupported)) {
    return invalid('lookaround and backreferences are not supported');
  }
  try {
    const compiled = within(COMPILE_MS, () => compilePattern(source));
    return compiled === OUT_OF_TIME ? invalid('it is too large. Use smaller {counts}') : undefined;
  } catch (error) {
    return invalid(messageOf(error));
  }
}
