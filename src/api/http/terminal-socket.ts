import type { IncomingMessage } from 'node:http';
import { createConnection, type Socket } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import type { Hub } from '../../hub/hub.js';
import { SynapseError } from '../../model/errors.js';
import { type HostMethods, LARGEST_SIDE } from '../../protocol/attach.js';
import { check, count } from '../../protocol/fields.js';
import { Peer } from '../../protocol/peer.js';
import { linkOf } from '../agent-link.js';
import type { Identity } from '../auth/authenticator.js';
import { requireOwner } from '../define.js';

// A viewer that falls this far behind is closed, so that it cannot fill the hub's memory. It can connect again.
const BACKLOG_BYTES = 16 * 1024 * 1024;
// As base64 it still fits into a frame of the host's.
const KEYS_BYTES = 512 * 1024;
const POLICY_VIOLATION = 1008;

const side = count.min(1).max(LARGEST_SIDE);
export const terminalSize = z.object({ cols: side, rows: side });

const server = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: KEYS_BYTES });

/** Joins a WebSocket to an agent's host. Binary frames are the terminal's bytes; a text frame is a new size. */
export function serveTerminal(
  hub: Hub,
  identify: Identity,
  request: IncomingMessage,
  socket: Socket,
  word: string,
  query: URLSearchParams,
): void {
  const sender = identify();
  requireOwner(sender, "use an agent's terminal");
  const size = check(terminalSize, Object.fromEntries(query));
  const agent = hub.registry.find(word, sender);
  linkOf(agent);
  const path = agent.traits.socket;
  if (!path) throw new SynapseError('UNSUPPORTED', `${agent.name} has no terminal to attach to.`);
  server.handleUpgrade(request, socket, Buffer.alloc(0), (viewer) =>
    relay(viewer, path, identify).tell('attach', size),
  );
}

function relay(viewer: WebSocket, path: string, identify: Identity): Peer<HostMethods> {
  const host = new Peer<HostMethods>(createConnection(path));
  /** A sign-in may end while its socket is open. */
  const ifAllowed = (pass: () => void): void => {
    try {
      identify();
      pass();
    } catch {
      viewer.close(POLICY_VIOLATION, 'Signed out, or a text frame that is not { cols, rows }.');
    }
  };
  host.handler = (_output, params) => {
    if (viewer.bufferedAmount > BACKLOG_BYTES) viewer.terminate();
    else ifAllowed(() => viewer.send(Buffer.from((params as { data: string }).data, 'base64')));
  };
  viewer.on('message', (data: Buffer, binary) =>
    ifAllowed(() => {
      if (host.socket.writableLength > BACKLOG_BYTES) viewer.terminate();
      else if (binary) host.tell('keys', { data: data.toString('base64') });
      else host.tell('resize', check(terminalSize, JSON.parse(String(data))));
    }),
  );
  host.socket.on('close', () => viewer.close());
  viewer.on('close', () => host.socket.destroy()).on('error', () => viewer.terminate());
  return host;
}
