import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { ZodOptional } from 'zod';
import type { Hub } from '../../hub/hub.js';
import { guest } from '../../hub/state/sender.js';
import { HTTPS_PORT_OFFSET } from '../../model/agent.js';
import { SynapseError } from '../../model/errors.js';
import { requestBytes, tooLarge } from '../../model/size.js';
import { parseUntrusted } from '../../protocol/json-text.js';
import type { HubStatus } from '../../protocol/rpc.js';
import type { Authenticator } from '../auth/authenticator.js';
import { requireOwner, requireRight } from '../define.js';
import { httpError } from './errors.js';
import { metricsOf } from './metrics.js';
import { openApi } from './openapi.js';
import { mountPage } from './page.js';
import { ROUTES, type ServedRoute } from './routes.js';

const AGENT_PREFIX = '/agents/:agent';

type Bindings = { Bindings: HttpBindings };
export type App = Hono<Bindings>;

/** A set of routes for one agent, unit or group. `targetOf` gives the word that names it. */
export interface Mountable {
  mount(app: App, prefix: string, targetOf: (c: Context<Bindings>) => string): void;
}

export interface HubControl {
  status(): HubStatus;
  stop(): void;
}

/** What the hub serves on its socket and its port. */
export function hubApp(hub: Hub, authenticator: Authenticator, control: HubControl, a2a: Mountable): App {
  const app = guardedApp(hub, authenticator);
  a2a.mount(app, AGENT_PREFIX, (c) => c.req.param('agent') ?? '');
  mountPage(app);
  for (const route of ROUTES) app[route.method](route.path, (c) => run(hub, authenticator, route, c));
  const signedIn = (path: string, answer: () => object): unknown =>
    app.get(path, (c) => {
      authenticator.identify(c.env.incoming);
      return c.json(answer());
    });
  signedIn('/api/openapi.json', openApi);
  for (const path of ['/api/events', '/api/agents/:agent/terminal']) {
    signedIn(path, () => {
      throw new SynapseError('INVALID_INPUT', 'This is a WebSocket.');
    });
  }
  const metrics = metricsOf(hub);
  app.get('/metrics', (c) => {
    requireRight(authenticator.identify(c.env.incoming)(), 'metrics');
    return metrics();
  });
  // Plain HTTP, so that any release can see and stop the hub of any other.
  app.get('/api/hub', (c) => {
    requireRight(authenticator.identify(c.env.incoming)(), undefined);
    return c.json(control.status());
  });
  app.post('/api/hub/stop', (c) => {
    requireOwner(authenticator.identify(c.env.incoming)(), 'stop the hub');
    c.env.outgoing.once('close', control.stop);
    return c.json(control.status());
  });
  return app;
}

/** What every agent's own port serves. The port says which agent is meant. */
export function agentApp(hub: Hub, authenticator: Authenticator, a2a: Mountable): App {
  const app = guardedApp(hub, authenticator);
  const agentOf = (c: Context<Bindings>): string => {
    const { socket } = c.env.incoming;
    const port = (socket.localPort ?? 0) - ('encrypted' in socket ? HTTPS_PORT_OFFSET : 0);
    return hub.registry.all().find(({ record }) => record.port === port)?.id ?? '';
  };
  a2a.mount(app, '', agentOf);
  for (const route of ROUTES.filter(({ path }) => path.startsWith(AGENT_PREFIX)))
    app[route.method](route.path.slice(AGENT_PREFIX.length), (c) =>
      run(hub, authenticator, route, c, { agent: agentOf(c) }),
    );
  return app;
}

function guardedApp(hub: Hub, authenticator: Authenticator): App {
  const app: App = new Hono({ strict: false });
  app.onError((error) => {
    if (!(error instanceof SynapseError)) hub.log.error({ err: error }, 'a request failed');
    const { body, ...init } = httpError(error);
    return new Response(JSON.stringify(body), init);
  });
  app.notFound((c) => {
    throw new SynapseError(
      'NOT_FOUND',
      `There is no ${c.req.method} ${c.req.path}. The hub's /api/openapi.json lists the routes.`,
    );
  });
  app.use((c, next) => {
    authenticator.checkOrigin(c.env.incoming);
    return next();
  });
  app.get('/healthz', (c) => c.json({ status: 'ok' }));
  app.use(
    bodyLimit({
      maxSize: requestBytes(hub.limits.message_bytes),
      onError() {
        throw tooLarge('The message', hub.limits.message_bytes);
      },
    }),
  );
  return app;
}

async function run(
  hub: Hub,
  authenticator: Authenticator,
  route: ServedRoute,
  c: Context<Bindings>,
  path: Record<string, string> = {},
): Promise<Response> {
  const request = c.env.incoming;
  const identify = route.public ? () => guest('anyone', undefined) : authenticator.identify(request);
  const body: unknown =
    route.body &&
    (await c.req
      .text()
      .then((text) => (text === '' && route.body instanceof ZodOptional ? undefined : parseUntrusted(text)))
      .catch((cause: Error) => {
        if (cause instanceof SynapseError) throw cause;
        throw new SynapseError('INVALID_INPUT', `The body is not JSON: ${cause.message}`, { cause });
      }));
  const query = Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value !== ''));
  const call = { hub, authenticator, sender: identify(), signal: c.req.raw.signal, request };
  const answer = await route.run(call, { path: { ...c.req.param(), ...path }, query, body });
  return answer instanceof Response ? answer : Response.json(answer);
}
