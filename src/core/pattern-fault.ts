import { messageOf } from './errors.js';
import { compilePattern } from './pattern.js';

// Escapes and character classes are matched too, so that `\(?=` and `[\1]` are stepped over.
const TOKENS = /(\(\?<?[=!]|\\[1-9]|\\k<)|\\.|\[(?:\\.|[^\]\\])*\]/gs;

/** Why a user's regular expression cannot be used, or undefined when it can. */
export function patternFault(source: string): string | undefined {
  const invalid = (cause: string): string => `"${source}" is not a valid pattern: ${cause}`;
  // Looked for first, because the engine would read a named backreference as plain letters.
  if ([...source.matchAll(TOKENS)].some(([, unsupported]) => unsupported)) {
    return invalid('lookaround and backreferences are not supported');
  }
  try {
    compilePattern(source);
    return undefined;
  } catch (error) {
    return invalid(messageOf(error));
  }
}
