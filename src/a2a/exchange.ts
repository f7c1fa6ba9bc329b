// What the JSON-RPC and REST bindings share.
import { ContentTypeNotSupportedError, VersionNotSupportedError } from '@a2a-js/sdk/errors';
import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { SynapseError } from '../model/errors.js';
import { parseUntrusted } from '../protocol/json-text.js';
import { findAddressee } from './addressee.js';
import type { A2aCall, Services } from './call.js';
import type { MethodResult, Version } from './protocol.js';

/** One request to the A2A address that `word` names. */
export interface HttpExchange {
  services: Services;
  c: Context<{ Bindings: HttpBindings }>;
  word: string;
}

// Proxies close a connection that has been silent for a minute or so.
const KEEP_ALIVE_MS = 15_000;

/** Says who calls, and whom. It counts against the rate of a token. */
export function admit({ services, c, word }: HttpExchange): Omit<A2aCall, 'version'> {
  const sender = services.authenticator.identify(c.env.incoming)();
  return { ...services, sender, signal: c.req.raw.signal, to: findAddressee(services.hub, sender, word) };
}

/** The version that the caller names, as its major and minor number. */
export function namedVersion({ c }: HttpExchange): string {
  const named = c.req.header('a2a-version') || c.req.query('A2A-Version') || '0.3';
  return named.split('.').slice(0, 2).join('.');
}

export function checkVersion(exchange: HttpExchange): void {
  const version = namedVersion(exchange);
  if (!(['1.0', '0.3'] satisfies Version[] as string[]).includes(version))
    throw new VersionNotSupportedError(`A2A ${version} is not served. Use 1.0 or 0.3.`);
}

/** Undefined for an empty body. What is no JSON throws a SynapseError whose cause is the SyntaxError. */
export async function readBody({ c }: HttpExchange): Promise<unknown> {
  const text = await c.req.text();
  if (!text) return undefined;
  if (!/^application\/([\w.-]+\+)?json\s*(;|$)/i.test(c.req.header('content-type') ?? 'application/json'))
    throw new ContentTypeNotSupportedError('Send the body with "Content-Type: application/json".');
  try {
    return parseUntrusted(text);
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw new SynapseError('INVALID_INPUT', `The body is not JSON: ${cause.message}`, { cause });
  }
}

/** Sends each answer as a server-sent event, and an error that ends the stream as an `error` event. */
export function sendEvents(
  { c }: HttpExchange,
  answers: AsyncGenerator<MethodResult>,
  write: (answer: MethodResult) => unknown,
  writeError: (error: unknown) => unknown,
): Response {
  return streamSSE(c, async (stream) => {
    const keepAlive = setInterval(() => stream.write(': waiting\n\n'), KEEP_ALIVE_MS);
    try {
      for await (const answer of answers) await stream.writeSSE({ data: JSON.stringify(write(answer)) });
    } catch (error) {
      await stream.writeSSE({ event: 'error', data: JSON.stringify(writeError(error)) });
    } finally {
      clearInterval(keepAlive);
    }
  });
}
