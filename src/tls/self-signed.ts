import type { Issuer } from './renewal.js';

const DAY_MS = 86_400_000;
const LIFETIME_MS = 365 * DAY_MS;
const MARGIN_MS = 30 * DAY_MS;

export function selfSigned(owner: string, moreNames: string[]): Issuer {
  const names = [...new Set(['localhost', '127.0.0.1', ...moreNames])];
  return {
    names,
    remote: false,
    margin: () => MARGIN_MS,
    issue: async () => (await import('./sign.js')).sign(owner, names, LIFETIME_MS),
  };
}
