import type { TLSSocket } from 'node:tls';
import { guest } from '../hub/state/sender.js';
import { nameKey } from '../model/agent.js';
import { hasCode, SynapseError } from '../model/errors.js';
import { sha256 } from '../system/home.js';
import { type A2aAddressee, findAddressee } from './addressee.js';
import { cardOf } from './card.js';
import { type HttpExchange, namedVersion } from './exchange.js';

/** Each card as it was last served, and since when it has been so. */
const served = new Map<string, { etag: string; since: string }>();

export function serveCard(exchange: HttpExchange): Response {
  const { c, services } = exchange;
  const { incoming } = c.env;
  const to = lookUp(exchange);
  const version = namedVersion(exchange) === '0.3' ? '0.3' : '1.0';
  const card = JSON.stringify(
    cardOf(to, {
      base:
        services.authenticator.origins.of(incoming) +
        new URL(c.req.url).pathname.replace(/\/\.well-known\/[^/]+\/?$/, ''),
      needsToken: !services.authenticator.open,
      // Only a server that asks for a client's certificate has verified one.
      needsCertificate: (incoming.socket as TLSSocket).authorized === true,
      version,
    }),
  );
  const etag = `"${sha256(card).slice(0, 32)}"`;
  const key = `${nameKey(to.name)} ${version}`;
  const last = served.get(key);
  const since = last?.etag === etag ? last.since : new Date().toUTCString();
  served.set(key, { etag, since });
  const headers = { etag, 'last-modified': since, vary: 'A2A-Version', 'cache-control': 'max-age=60' };
  if (c.req.header('if-none-match')?.includes(etag)) return new Response(null, { status: 304, headers });
  return new Response(card, { headers: { ...headers, 'content-type': 'application/json' } });
}

/** The caller has shown no token, so it gets no hint at the names that exist. */
function lookUp({ services, word }: HttpExchange): A2aAddressee {
  try {
    return findAddressee(services.hub, guest('a2a', undefined), word);
  } catch (error) {
    if (!hasCode(error, 'INVALID_TARGET')) throw error;
    throw new SynapseError('NOT_FOUND', `"${word}" does not name one agent, unit or group.`);
  }
}
