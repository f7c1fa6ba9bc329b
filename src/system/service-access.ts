// What the clients of paid HTTP services share: reading a key and an address, and naming a failure.
import { messageOf, SynapseError } from '../model/errors.js';

export type Variables = Readonly<Record<string, string | undefined>>;

// Local servers take a placeholder such as "x" or "ollama". Hiding that would garble every text.
const SHORTEST_SECRET = 8;

/** Undefined when the variable is unset or blank. */
export function readKey(env: Variables, name: string): string | undefined {
  const key = env[name]?.trim();
  // `fetch` would refuse it with an error that quotes the whole header.
  if (key && !/^[!-~]+$/.test(key))
    throw new SynapseError('INVALID_SETTING', `${name} must hold the key alone, on one line.`);
  return key || undefined;
}

/** `source` names the setting. The text is never quoted, as it may hold a password. */
export function readBaseUrl(text: string | null | undefined, source: string): string | undefined {
  const url = text?.trim();
  if (!url) return undefined;
  const parsed = /^https?:\/\/[^?#]+$/i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || parsed.username || parsed.password)
    throw new SynapseError(
      'INVALID_SETTING',
      `${source} must be a URL that starts with http:// or https://, with no password and no query.`,
    );
  return parsed.href.replace(/\/+$/, '');
}

/** Services echo the key that they refuse. */
export function withoutKey(text: string, key: string | undefined): string {
  if (key === undefined || key.length < SHORTEST_SECRET) return text;
  const forms = [key, encodeURIComponent(key), key.replaceAll('/', '\\/')];
  return forms.reduce((rest, form) => rest.replaceAll(form, '[key]'), text);
}

/** Our code for an HTTP status that is a failure. */
export function codeOfStatus(status: number): string {
  if (status === 401 || status === 403) return 'AUTH_ERROR';
  if (status === 402 || status === 429) return 'RATE_LIMIT';
  if (status === 408 || status === 504) return 'TIMEOUT';
  return status >= 500 ? 'NETWORK_ERROR' : 'EXECUTION_FAILED';
}

/** `fetch` says only "fetch failed". The reason is its innermost cause, which may have a code and no words. */
export function reasonOf(error: unknown): string {
  if (error instanceof Error && error.cause) return reasonOf(error.cause);
  return messageOf(error) || String((error as NodeJS.ErrnoException).code);
}
