import { createServer, type IncomingMessage, type RequestListener, type Server, STATUS_CODES } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Socket } from 'node:net';
import querystring from 'node:querystring';
import { getRequestListener } from '@hono/node-server';
import type { Hub } from '../../hub/hub.js';
import type { Limits } from '../../model/config.js';
import { SynapseError } from '../../model/errors.js';
import { RPC_PATH } from '../../protocol/rpc.js';
import type { ServerTls } from '../../tls/server-tls.js';
import type { Authenticator } from '../auth/authenticator.js';
import { serveRpc } from '../rpc.js';
import type { App } from './app.js';
import { httpError } from './errors.js';
import { serveEvents } from './event-socket.js';
import { serveTerminal } from './terminal-socket.js';

// A slow request is noticed at most this part of its time late.
const CHECKS_PER_REQUEST_TIME = 4;
const TERMINAL_PATH = /^\/api\/agents\/([^/]+)\/terminal$/;

export function serverFor(app: App, { request_time }: Limits, tls?: ServerTls): Server {
  const timeouts = {
    headersTimeout: request_time,
    requestTimeout: request_time,
    connectionsCheckingInterval: Math.ceil(request_time / CHECKS_PER_REQUEST_TIME),
  };
  const answer = getRequestListener(app.fetch);
  // A connection may outlive its agent, and must not reach the next one on that port, whose TLS may be stricter.
  const listener: RequestListener = (request, response) =>
    server.listening ? answer(request, response) : request.socket.destroy();
  const secure = tls && createSecureServer({ ...timeouts, ...tls.options, handshakeTimeout: request_time }, listener);
  if (secure) tls.attach(secure);
  const server: Server = secure ?? createServer(timeouts, listener);
  return server;
}

/** Adds the long-lived doors: calls, events and terminals. */
export function acceptUpgrades(server: Server, hub: Hub, authenticator: Authenticator): Server {
  return server.on('upgrade', async (request: IncomingMessage, socket: Socket) => {
    socket.on('error', () => socket.destroy());
    try {
      authenticator.checkOrigin(request);
      const { pathname, searchParams } = new URL(request.url ?? '', 'http://hub');
      const agent = TERMINAL_PATH.exec(pathname)?.[1];
      if (pathname === RPC_PATH) serveRpc(hub, authenticator, request, socket);
      else if (pathname === '/api/events')
        await serveEvents(hub, authenticator.identify(request), request, socket, searchParams);
      else if (agent)
        serveTerminal(hub, authenticator.identify(request), request, socket, querystring.unescape(agent), searchParams);
      else throw new SynapseError('NOT_FOUND', `${pathname} takes no Upgrade header. Send it as plain HTTP/1.1.`);
    } catch (error) {
      const { status, headers, body } = httpError(error);
      const lines = Object.entries({ ...headers, connection: 'close' }).map(([name, value]) => `${name}: ${value}\r\n`);
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join('')}\r\n${JSON.stringify(body)}`);
      socket.destroySoon(); // No timeout watches an upgraded connection.
    }
  });
}
