import { readFileSync } from 'node:fs';
import {
  AuthorizationError,
  connect,
  credsAuthenticator,
  type NatsConnection,
  type NodeConnectionOptions,
  nkeyAuthenticator,
} from '@nats-io/transport-node';
import type { NatsSettings } from '../../model/config.js';
import { hasCode, messageOf, SynapseError } from '../../model/errors.js';
import { type NatsServer, readServers } from '../../settings/nats.js';
import { inUrl, isLoopback } from '../../system/addresses.js';
import { subjects } from './subjects.js';

const NATS_UNREACHABLE = 'NATS_UNREACHABLE';
const CONNECT_MS = 5000;
const SHORTEST_PING_MS = 1000;

export function addressOf({ host, port }: NatsServer): string {
  return `${inUrl(host)}:${port}`;
}

/** Connects to the first server that answers. The connection does not mend itself. */
export async function dial(settings: NatsSettings): Promise<NatsConnection> {
  const faults: SynapseError[] = [];
  for (const server of readServers(settings.url)) {
    const options = optionsFor(server, settings);
    try {
      return await connect(options);
    } catch (error) {
      faults.push(explain(error, server, options));
    }
  }
  throw faults.find((fault) => !hasCode(fault, NATS_UNREACHABLE)) ?? faults[0];
}

function optionsFor(server: NatsServer, settings: NatsSettings): NodeConnectionOptions {
  const { node, ca_file, cert_file, key_file, plaintext, heartbeat } = settings;
  const secure = server.tls || ca_file || cert_file || !(plaintext || isLoopback(server.host));
  // Without `host`, Node would check the certificate of a server that is named by its address against "localhost".
  const tls = { host: server.host, ca: read(ca_file), cert: read(cert_file), key: read(key_file) };
  return {
    servers: addressOf(server),
    name: `synapse ${node}`,
    inboxPrefix: subjects.inbox(node),
    reconnect: false,
    timeout: CONNECT_MS,
    pingInterval: Math.max(heartbeat, SHORTEST_PING_MS),
    noAsyncTraces: true,
    ...(secure && { tls }),
    ...credentials(server, settings),
  };
}

function credentials(server: NatsServer, settings: NatsSettings): NodeConnectionOptions {
  const creds = read(settings.creds_file);
  if (creds !== undefined) {
    const authenticate = creds.startsWith('SU') ? nkeyAuthenticator : credsAuthenticator;
    return { authenticator: authenticate(Buffer.from(creds.startsWith('SU') ? creds : `${creds}\n`)) };
  }
  const pass = read(settings.password_file) ?? server.password;
  if (pass) return { user: server.user || (settings.user ?? settings.node), pass };
  return server.user ? { token: server.user } : {};
}

/** Read for each connection, so that a renewed file needs no restart. */
function read(file: string | null): string | undefined {
  if (file === null) return undefined;
  try {
    return readFileSync(file, 'utf8').replaceAll('\r\n', '\n').trim();
  } catch (error) {
    throw new SynapseError('INVALID_SETTING', `A file of the nats settings cannot be read: ${messageOf(error)}`);
  }
}

function explain(error: unknown, server: NatsServer, { user }: NodeConnectionOptions): SynapseError {
  const at = `The NATS server at ${addressOf(server)}`;
  const cause = messageOf(error);
  if (error instanceof AuthorizationError) {
    return new SynapseError(
      'NATS_REFUSED',
      `${at} refused the credentials${user ? ` of the user "${user}"` : ''}. Check nats.user and nats.password_file, or nats.creds_file.`,
    );
  }
  if (/credentials|nkey/i.test(cause))
    return new SynapseError('INVALID_SETTING', `nats.creds_file holds neither NATS credentials nor a seed (${cause}).`);
  if (/does not support 'tls'|tls.*not available/i.test(cause)) {
    return new SynapseError(
      'NATS_REFUSED',
      `${at} offers no TLS. Turn it on there. On a network that you trust, set nats.plaintext and use nats://.`,
    );
  }
  if (/certificate|ssl|tls/i.test(cause)) {
    return new SynapseError(
      'NATS_REFUSED',
      `TLS with ${addressOf(server)} failed: ${cause}. Check nats.ca_file, nats.cert_file and nats.key_file.`,
    );
  }
  return new SynapseError(
    NATS_UNREACHABLE,
    `No NATS server answers at ${addressOf(server)} (${cause}). Check the URL, and that nats-server runs there.`,
  );
}
