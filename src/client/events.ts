import { hasCode } from '../model/errors.js';
import type { HubEvent } from '../model/message.js';
import type { HubConnection } from './connection.js';
import { hubMayBeBack } from './dial.js';
import { HUB_SILENT, HUB_UNREACHABLE } from './endpoint.js';

const RETRY_MS = 1000;

/** The number of the newest event. */
export async function lastEvent(connection: HubConnection): Promise<number> {
  return (await connection.call('events', {})).last;
}

/** Yields each event once and in order, across the hub's crashes and stops, until the connection is closed. */
export async function* followEvents(
  connection: HubConnection,
  start: number,
): AsyncGenerator<HubEvent, void, undefined> {
  const { closed, endpoint } = connection;
  for (let after = start; !closed.aborted; ) {
    let events: HubEvent[] = [];
    try {
      ({ events, last: after } = await connection.call('events', { after }, true));
    } catch (error) {
      if (closed.aborted) return;
      if (!hasCode(error, 'HUB_STOPPED', HUB_UNREACHABLE, HUB_SILENT, 'STORE_UNAVAILABLE')) throw error;
      await hubMayBeBack(endpoint, RETRY_MS, closed).catch((cause) => closed.aborted || Promise.reject(cause));
    }
    for (const event of events) if (!closed.aborted) yield event;
  }
}
