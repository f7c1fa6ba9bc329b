import type { Authenticator } from '../api/auth/authenticator.js';
import type { Mountable } from '../api/http/app.js';
import type { Hub } from '../hub/hub.js';
import type { Config } from '../model/config.js';
import type { Services } from './call.js';
import type { HttpExchange } from './exchange.js';
import { PushGuard } from './push/guard.js';
import { Webhooks } from './push/webhooks.js';
import { Updates } from './updates.js';

/** The A2A server of every agent, unit and group. What needs the SDK is loaded by the first request. */
export function startA2a(hub: Hub, authenticator: Authenticator, config: Config): Mountable {
  const updates = new Updates(hub);
  const services: Services = {
    hub,
    authenticator,
    updates,
    webhooks: new Webhooks(hub, updates, new PushGuard(config.push_allow)),
  };
  services.webhooks.resume();
  return {
    mount(app, prefix, targetOf) {
      const exchange = (c: HttpExchange['c']): HttpExchange => ({ services, c, word: targetOf(c) });
      app.get(`${prefix}/.well-known/agent-card.json`, async (c) =>
        (await import('./serve-card.js')).serveCard(exchange(c)),
      );
      app.post(`${prefix}/a2a`, async (c) => (await import('./json-rpc.js')).serveJsonRpc(exchange(c)));
      app.all(`${prefix}/a2a/rest/*`, async (c) => (await import('./rest.js')).serveRest(exchange(c)));
    },
  };
}
