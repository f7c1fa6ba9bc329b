import { isIP } from 'node:net';

export const HOST_HELP = 'a host name or an address, with no scheme and no port';

/** A host name or address as a URL spells it, without brackets. Undefined for anything else, such as a URL. */
export function readHost(text: string): string | undefined {
  const bare = text.trim().replace(/^\[(.*)\]$/, '$1');
  if (!isIP(bare) && !/^[\p{L}\p{M}\p{N}_.-]+$/u.test(bare)) return undefined;
  const url = `http://${inUrl(bare)}`;
  return URL.canParse(url) ? new URL(url).hostname.replace(/^\[|\]$|\.$/g, '') || undefined : undefined;
}

export function inUrl(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

/** These two take what `readHost` gives. */
export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || /^127(\.\d+){3}$/.test(host);
}

export function isEveryAddress(host: string): boolean {
  return host === '0.0.0.0' || host === '::';
}
