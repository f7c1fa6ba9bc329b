import { once } from 'node:events';
import { type ClientRequest, type IncomingMessage, type RequestOptions, request } from 'node:http';
import { createConnection, type Socket } from 'node:net';
import { json } from 'node:stream/consumers';
import { type ErrorBody, fromErrorBody, hasCode, messageOf, SSLConfigError, SynapseError } from '../model/errors.js';
import { Peer } from '../protocol/peer.js';
import { HELLO_HEADER, type HubHello, type HubMethods, PROTOCOL, RPC_PATH, RPC_UPGRADE } from '../protocol/rpc.js';
import { afterAwake } from '../system/awake.js';
import { ownCredential } from '../system/credentials/credential.js';
import type { Home } from '../system/home.js';
import { explainTlsError } from '../system/tls-errors.js';
import { lastLaunch } from './start-hub.js';

/** Where a hub is: in a home on this machine, or at a URL. */
export type Endpoint = { home: Home } | Remote;

type Pem = string | Uint8Array;
type Remote = { url: string; token?: string; ca?: Pem; cert?: Pem; key?: Pem };

export interface Session {
  peer: Peer<HubMethods>;
  hello: HubHello;
}

export const HUB_UNREACHABLE = 'HUB_UNREACHABLE';
/** A hub runs, so no other can be started, but it does not answer. */
export const HUB_SILENT = 'HUB_SILENT';
const CONNECT_MS = 30_000;
const GREETING_MS = 10_000;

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
export async function httpCall<Result>(
  endpoint: Endpoint,
  method: 'GET' | 'POST',
  path: string,
  signal?: AbortSignal,
): Promise<Result> {
  const [response] = await send(endpoint, { method, path, signal });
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
  let stopWaiting: (() => void) | undefined;
  try {
    const outgoing = local ? requestOnSocket(endpoint.home, all) : await requestTo(endpoint, all);
    if (!local) stopWaiting = afterAwake(CONNECT_MS, () => outgoing.destroy(new Error(`silent for ${CONNECT_MS} ms`)));
    else if (!options.signal) stopWaiting = afterAwake(GREETING_MS, () => outgoing.destroy(silence(endpoint.home)));
    outgoing.end();
    return (await Promise.race([once(outgoing, 'response'), once(outgoing, 'upgrade')])) as [IncomingMessage, Socket?];
  } catch (cause) {
    if (hasCode(cause, HUB_SILENT)) throw cause;
    const tlsError = explainTlsError(cause);
    if (tlsError) throw tlsError;
    if (hasCode(cause, 'ERR_INVALID_URL', 'ERR_INVALID_PROTOCOL', 'ERR_INVALID_CHAR')) {
      throw new SynapseError('INVALID_INPUT', `The hub's URL or token cannot be used: ${messageOf(cause)}`, { cause });
    }
    if (hasCode(cause, 'EPERM', 'EACCES')) {
      const advice = 'Inside a sandbox, use the synapse MCP tools or an @mention instead.';
      throw new SynapseError('HUB_BLOCKED', `This process is not allowed to connect to the hub. ${advice}`, { cause });
    }
    const hint = !local && hasCode(cause, 'ECONNRESET', 'EPIPE') ? hangUpHint(endpoint) : '';
    const where = local ? `for ${endpoint.home.dir}` : `at ${endpoint.url}`;
    throw new SynapseError(HUB_UNREACHABLE, `No hub answers ${where} (${messageOf(cause)}).${hint}`, { cause });
  } finally {
    stopWaiting?.();
  }
}

// Node's own agent and Host header cost a quick command a tenth of its time.
function requestOnSocket(home: Home, options: RequestOptions): ClientRequest {
  const headers = { ...options.headers, host: 'localhost' };
  return request({
    ...options,
    agent: undefined,
    headers,
    setHost: false,
    createConnection: () => createConnection(home.hubSocket),
  });
}

async function requestTo({ url, ca, cert, key }: Remote, options: RequestOptions): Promise<ClientRequest> {
  if (new URL(url).protocol !== 'https:') {
    if (ca || cert || key) throw new SSLConfigError(`A certificate was given, but ${url} is not an https URL.`);
    return request(url, options);
  }
  if (!cert !== !key) throw new SSLConfigError('A client certificate and its key go together. Give both.');
  const pems = Object.entries({ ca, cert, key }).flatMap(([name, pem]) => {
    if (!pem) return [];
    const bytes = Buffer.from(pem);
    // Node would take the name of a file for a list of no certificates.
    if (!bytes.includes('-----BEGIN ')) throw new SSLConfigError(`"${name}" must be the content of a PEM file.`);
    return [[name, bytes]];
  });
  return (await import('node:https')).request(url, { ...options, ...Object.fromEntries(pems) });
}

function silence(home: Home): SynapseError {
  const pid = lastLaunch(home)?.pid ?? '<its pid>';
  return new SynapseError(
    HUB_SILENT,
    `The hub does not answer. If it is suspended, \`kill -CONT ${pid}\` lets it go on. ` +
      `After \`kill -KILL ${pid}\` the next command starts a new one, and nothing is lost.`,
  );
}

function hangUpHint({ url, cert }: Remote): string {
  if (!/^https:/i.test(url)) return ' If that port serves HTTPS, the URL must say so.';
  return cert ? ' A hub hangs up on a client certificate that has expired or is from another issuer; see its log.' : '';
}

async function refusal(response: IncomingMessage): Promise<SynapseError> {
  const { error } = (await json(response).catch(() => ({}))) as { error?: ErrorBody };
  return fromErrorBody(
    error?.code ? error : { code: 'NOT_A_HUB', message: `That is no Synapse hub: it answered ${response.statusCode}.` },
  );
}
