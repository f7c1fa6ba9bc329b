import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import type { Hub } from '../../hub/hub.js';
import type { HubEvent } from '../../model/message.js';
import { check, count, optional } from '../../protocol/fields.js';
import type { Identity } from '../auth/authenticator.js';
import { requireRight } from '../define.js';

// A reader that takes nothing for this long is closed. It loses nothing: it resumes with ?after=.
const STALL_MS = 5000;
const TRY_AGAIN_LATER = 1013;

export const eventQuery = z.object({ after: optional(count) });

const server = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: 1024 });

/** Streams the events after `?after=`, or from now on. */
export async function serveEvents(
  hub: Hub,
  identify: Identity,
  request: IncomingMessage,
  socket: Socket,
  query: URLSearchParams,
): Promise<void> {
  requireRight(identify(), undefined);
  const after = check(eventQuery, Object.fromEntries(query)).after ?? (await hub.eventLog.last());
  hub.eventLog.check(after);
  server.handleUpgrade(request, socket, Buffer.alloc(0), (reader) => {
    const gone = new AbortController();
    reader.on('close', () => gone.abort()).on('error', () => reader.terminate());
    stream(hub, identify, reader, after, gone.signal).catch(() => reader.terminate());
  });
}

async function stream(
  hub: Hub,
  identify: Identity,
  reader: WebSocket,
  start: number,
  signal: AbortSignal,
): Promise<void> {
  for (let after = start; ; ) {
    const page = await hub.eventLog.after(after, signal);
    identify(); // A sign-in may end while its socket is open.
    if (!(await sendPage(reader, page))) {
      if (!signal.aborted) hub.log.warn({ after }, 'closed a stalled reader of events');
      reader.close(TRY_AGAIN_LATER, 'Too slow. Connect again with ?after= and the last seq that you have.');
      return;
    }
    after = page.at(-1)?.seq ?? after;
  }
}

/** False when the reader stalled or has gone. */
function sendPage(reader: WebSocket, page: HubEvent[]): Promise<boolean> {
  return new Promise((resolve) => {
    const stalled = setTimeout(resolve, STALL_MS, false);
    let left = page.length;
    for (const event of page) {
      reader.send(JSON.stringify(event), (error) => {
        if (error || --left === 0) {
          clearTimeout(stalled);
          resolve(!error);
        } else stalled.refresh();
      });
    }
  });
}
