import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { messageOf, SynapseError } from '../../model/errors.js';
import type { Webhook } from '../protocol.js';
import type { PushGuard } from './guard.js';

export interface Failure {
  reason: string;
  /** Another attempt would end the same way. */
  lasting: boolean;
}

const ANSWER_MS = 15_000;

/** One attempt at one notification. A redirect is not followed: it could lead anywhere, with the credentials. */
export async function post(
  guard: PushGuard,
  { url, token, authentication: auth }: Webhook,
  contentType: string,
  body: string,
): Promise<Failure | undefined> {
  try {
    guard.check(url);
    const { request } = await (new URL(url).protocol === 'https:' ? import('node:https') : import('node:http'));
    const headers = {
      'content-type': contentType,
      ...(token && { 'x-a2a-notification-token': token }),
      ...(auth?.credentials && { authorization: `${auth.scheme} ${auth.credentials}` }),
    };
    const signal = AbortSignal.timeout(ANSWER_MS);
    const outgoing = request(url, { method: 'POST', headers, agent: false, lookup: guard.lookup, signal });
    const [response] = (await once(outgoing.on('error', () => {}).end(body), 'response', { signal })) as [
      IncomingMessage,
    ];
    response.destroy();
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return undefined;
    return { reason: `HTTP ${status}`, lasting: status < 500 && status !== 408 && status !== 429 };
  } catch (error) {
    return { reason: messageOf(error), lasting: error instanceof SynapseError };
  }
}
