import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { ListenOptions, Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { hasCode, SynapseError } from '../core/errors.js';
import { RPC_PATH } from '../core/wire.js';
import type { Hub } from '../hub/hub.js';
import { serveEvents } from './event-socket.js';
import type { Gate } from './gate.js';
import type { App } from './http.js';
import { httpError } from './http-error.js';
import { requireRight } from './operation.js';
import { serveRpc } from './rpc.js';

export function serverFor(app: App): Server {
  return createServer(getRequestListener(app.fetch));
}

/** False when the address is taken. */
export async function listen(server: Server, address: ListenOptions): Promise<boolean> {
  try {
    await once(server.listen(address), 'listening');
    return true;
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE', 'EACCES')) return false;
    throw error;
  }
}

/** Adds the two long-lived doors: calls, and events. */
export function acceptUpgrades(server: Server, hub: Hub, gate: Gate): Server {
  return server.on('upgrade', async (request: IncomingMessage, socket: Socket) => {
    socket.on('error', () => socket.destroy());
    try {
      gate.checkOrigin(request);
      const { pathname, searchParams } = new URL(request.url ?? '', 'http://hub');
      if (pathname === RPC_PATH) serveRpc(hub, gate, request, socket);
      else if (pathname === '/api/events') {
        requireRight(gate.identify(request)(), undefined);
        await serveEvents(hub, request, socket, searchParams);
      } else throw new SynapseError('NOT_FOUND', `${pathname} takes no Upgrade header. Send it as plain HTTP/1.1.`);
    } catch (error) {
      const { status, headers, body } = httpError(error);
      const lines = Object.entries({ ...headers, connection: 'close' }).map(([name, value]) => `${name}: ${value}\r\n`);
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join('')}\r\n${JSON.stringify(body)}`);
    }
  });
}
