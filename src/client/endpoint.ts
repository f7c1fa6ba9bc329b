import { once } from 'node:events';
import { type IncomingMessage, type RequestOptions, request } from 'node:http';
import type { Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import { ownCredential } from '../core/credential.js';
import { type ErrorBody, fromErrorBody, hasCode, messageOf, SynapseError } from '../core/errors.js';
import type { Home } from '../core/home.js';
import { Peer } from '../core/peer.js';
import { HELLO_HEADER, type HubHello, type HubMethods, PROTOCOL, RPC_PATH, RPC_UPGRADE } from '../core/wire.js';

/** Where a hub is: in a home on this machine, or at a URL. */
export type Endpoint = { home: Home } | { url: string; token?: string; ca?: string | Uint8Array };

export interface Session {
  peer: Peer<HubMethods>;
  hello: HubHello;
}

export const HUB_UNREACHABLE = 'HUB_UNREACHABLE';

export interface Standpoint {
  /** Without one the caller stands outside all projects. */
  project?: string | null;
  /** Where the caller would be the owner, it is a guest of this name instead. */
  guest?: string;
}

/** Opens a connection for calls. */
export async function openSession(endpoint: Endpoint, { project, guest }: Standpoint): Promise<Session> {
  const hello = new URLSearchParams({ protocol: String(PROTOCOL), version: SYNAPSE_VERSION });
  if (project !== undefined) hello.set('project', project ?? '');
  if (guest) hello.set('guest', guest);
  const headers = { connection: 'Upgrade', upgrade: RPC_UPGRADE, [HELLO_HEADER]: String(hello) };
  const [response, socket] = await send(endpoint, { path: RPC_PATH, headers });
  if (!socket) throw await refusal(response);
  return { peer: new Peer(socket), hello: JSON.parse(String(response.headers[HELLO_HEADER])) };
}

/** One plain HTTP call, which never starts a hub. */
export async function httpCall<Result>(endpoint: Endpoint, method: 'GET' | 'POST', path: string): Promise<Result> {
  const [response] = await send(endpoint, { method, path });
  if (response.statusCode !== 200) throw await refusal(response);
  return (await json(response)) as Result;
}

async function send(endpoint: Endpoint, options: RequestOptions): Promise<[IncomingMessage, Socket?]> {
  const local = 'home' in endpoint;
  const token = local ? ownCredential(endpoint.home) : endpoint.token;
  const all = {
    ...options,
    agent: false,
    headers: { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) },
  };
  try {
    const outgoing = local
      ? request({ ...all, socketPath: endpoint.home.hubSocket })
      : /^https:/i.test(endpoint.url)
        ? (await import('node:https')).request(endpoint.url, { ...all, ca: endpoint.ca as string | undefined })
        : request(endpoint.url, all);
    outgoing.end();
    return (await Promise.race([once(outgoing, 'response'), once(outgoing, 'upgrade')])) as [IncomingMessage, Socket?];
  } catch (cause) {
    if (hasCode(cause, 'ERR_INVALID_URL', 'ERR_INVALID_PROTOCOL', 'ERR_INVALID_CHAR')) {
      throw new SynapseError('INVALID_INPUT', `The hub's URL or token cannot be used: ${messageOf(cause)}`, { cause });
    }
    if (hasCode(cause, 'EPERM', 'EACCES')) {
      const advice = 'Inside a sandbox, use the synapse MCP tools or an @mention instead.';
      throw new SynapseError('HUB_BLOCKED', `This process is not allowed to connect to the hub. ${advice}`, { cause });
    }
    const where = local ? `for ${endpoint.home.dir}` : `at ${endpoint.url}`;
    throw new SynapseError(HUB_UNREACHABLE, `No hub answers ${where} (${messageOf(cause)}).`, { cause });
  }
}

async function refusal(response: IncomingMessage): Promise<SynapseError> {
  const { error } = (await json(response).catch(() => ({}))) as { error?: ErrorBody };
  return fromErrorBody(
    error?.code ? error : { code: 'NOT_A_HUB', message: `That is no Synapse hub: it answered ${response.statusCode}.` },
  );
}
