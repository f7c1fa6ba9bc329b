import { once } from 'node:events';
import type { AddressInfo, ListenOptions, Server, Socket } from 'node:net';
import { HTTPS_PORT_OFFSET } from '../model/agent.js';
import { hasCode, messageOf, SynapseError } from '../model/errors.js';
import { HIGHEST_PORT } from '../settings/scalars.js';

export interface Listener {
  server: Server;
  host: string;
}

export function portOf(server: Server): number {
  return (server.address() as AddressInfo).port;
}

/** At the signal, the server closes with all its connections, the upgraded ones too. */
export function closedBy<S extends Server>(signal: AbortSignal, server: S): S {
  const connections = new Set<Socket>();
  const close = (): void => {
    server.close();
    for (const connection of connections) connection.destroy();
  };
  server.on('listening', () => (signal.aborted ? close() : signal.addEventListener('abort', close)));
  server.on('close', () => signal.removeEventListener('abort', close));
  return server.on('connection', (connection: Socket) => {
    connections.add(connection.on('close', () => connections.delete(connection)));
  });
}

/** False when the address is taken. */
export async function listen(server: Server, address: ListenOptions): Promise<boolean> {
  try {
    await once(server.listen(address), 'listening');
    return true;
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE', 'EACCES')) return false;
    if (hasCode(error, 'EADDRNOTAVAIL', 'ENOTFOUND', 'EAI_AGAIN')) {
      throw new SynapseError('INVALID_SETTING', `${address.host} is no address of this machine (${messageOf(error)}).`);
    }
    throw error;
  }
}

/** Opens both or neither. HTTPS lies a fixed way above the plain port, unless it has a `port` of its own. */
export async function listenOnBoth(
  port: number,
  plain: Listener,
  secure?: Listener & { port?: number | null },
): Promise<boolean> {
  if (!(await listen(plain.server, { port, host: plain.host }))) return false;
  if (!secure) return true;
  const above = secure.port ?? portOf(plain.server) + HTTPS_PORT_OFFSET;
  try {
    return above <= HIGHEST_PORT && (await listen(secure.server, { port: above, host: secure.host }));
  } finally {
    if (!secure.server.listening) plain.server.close();
  }
}
