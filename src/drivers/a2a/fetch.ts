import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { messageOf, SSLConfigError, SynapseError } from '../../model/errors.js';
import { explainTlsError } from '../../system/tls-errors.js';

/** What it takes to call a remote agent, with its files read. */
export interface Access {
  url: string;
  connectTimeout: number;
  token?: string;
  ca?: string;
  cert?: string;
  key?: string;
}

/** No connection came about, so the request provably was not sent. */
export const UNREACHABLE = 'AGENT_UNREACHABLE';

const RESPONSE_BYTES = 64 * 1024 * 1024;
const KEEP_ALIVE_MS = 30_000;
const NO_BODY = [204, 205, 304];

/** A `fetch` for the SDK. Node's own takes no CA, client certificate or timeout for connecting. */
export function fetchWith({ url: added, connectTimeout, token, ...tls }: Access): typeof fetch {
  return async (input, { method, headers: given, body, signal } = {}) => {
    const url = new URL(String(input));
    const secure = url.protocol === 'https:';
    const headers = Object.fromEntries(new Headers(given));
    if (token && url.origin === new URL(added).origin) headers.authorization = `Bearer ${token}`;
    const request = (secure ? https : http).request(url, {
      ...tls,
      method,
      headers,
      agent: false,
      signal: signal ?? undefined,
    });

    let connected = false;
    const late = setTimeout(
      () => request.destroy(new Error(`no connection within ${connectTimeout} ms`)),
      connectTimeout,
    );
    request
      .on('error', () => {})
      .on('socket', (socket) =>
        socket.once(secure ? 'secureConnect' : 'connect', () => {
          connected = true;
          clearTimeout(late);
          // A turn may be silent for hours. Probes tell that from a peer that has gone.
          socket.setKeepAlive(true, KEEP_ALIVE_MS);
        }),
      );
    try {
      const [response] = await once(request.end(body), 'response');
      return toResponse(url, response);
    } catch (cause) {
      const tlsFault = explainTlsError(cause);
      if (tlsFault) throw new SSLConfigError(`${url.origin}: ${tlsFault.message}`, { cause });
      if (connected) throw cause;
      const reason = messageOf(cause) || (cause as NodeJS.ErrnoException).code;
      throw new SynapseError(UNREACHABLE, `${url.origin} cannot be reached: ${reason}.`, { cause });
    } finally {
      clearTimeout(late);
    }
  };
}

function toResponse(url: URL, response: IncomingMessage): Response {
  const status = response.statusCode ?? 0;
  const refusal = refusalOf(url, status, response);
  if (refusal || NO_BODY.includes(status)) response.destroy();
  if (refusal) throw refusal;
  const body = NO_BODY.includes(status) ? null : Readable.toWeb(Readable.from(bounded(response)));
  return new Response(body as ReadableStream | null, {
    status,
    headers: { 'content-type': response.headers['content-type'] ?? '' },
  });
}

function refusalOf({ origin }: URL, status: number, { headers }: IncomingMessage): SynapseError | undefined {
  if (status === 401)
    return new SynapseError(
      'UNAUTHORIZED',
      `${origin} wants a valid token (HTTP 401). Give one with --token-env or --token-file.`,
    );
  if (status === 403) return new SynapseError('PERMISSION_DENIED', `${origin} does not allow this (HTTP 403).`);
  if (status === 429) return new SynapseError('RATE_LIMIT', `${origin} has had too many requests (HTTP 429).`);
  if (status < 300 || !headers.location) return undefined;
  // It could lead to plain HTTP, or take the token elsewhere.
  return new SynapseError('REMOTE_ERROR', `${origin} redirects to ${headers.location}. Add the agent by that address.`);
}

async function* bounded(response: IncomingMessage): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > RESPONSE_BYTES)
      throw new SynapseError('TOO_LARGE', `The response is larger than ${RESPONSE_BYTES} bytes.`);
    yield chunk;
  }
}
