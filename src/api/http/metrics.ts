import type { Hub } from '../../hub/hub.js';
import type { Meters } from './meters.js';

/** Returns what answers `/metrics`. A hub that nobody scrapes loads and counts nothing for it. */
export function metricsOf(hub: Hub): () => Promise<Response> {
  const start = hub.store.events.last();
  let meters: Promise<Meters> | undefined;
  return async () => {
    meters ??= import('./meters.js').then(({ Meters }) => new Meters(hub, start));
    return (await meters).scrape();
  };
}
