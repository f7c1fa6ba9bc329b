import { SynapseError } from '../../model/errors.js';
import { withoutKey } from '../../system/service-access.js';

// A proxy may answer with a whole page.
const MOST_QUOTED = 500;

export function invalid(message: string): SynapseError {
  return new SynapseError('INVALID_INPUT', message);
}

/** A service's own words, fit for an error's text: one short line, without the key. */
export function quotable(words: string, key: string | undefined): string {
  return withoutKey(words, key)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, MOST_QUOTED);
}
