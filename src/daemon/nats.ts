import type { Federation } from '../federation/federation.js';
import type { Hub } from '../hub/hub.js';
import type { NatsSettings } from '../model/config.js';
import type { Store } from '../store/store.js';

/** What makes a hub's link to other hubs. A hub on its own never loads that code, or NATS's client. */
export async function federationFor(store: Store, settings: NatsSettings): Promise<(hub: Hub) => Federation> {
  const { Federation } = await import('../federation/federation.js');
  const own = await store.write(() => store.nodes.own());
  return (hub) => new Federation(hub, settings, own);
}
