// The REST binding. The SDK has its routes only as an Express router, which answers the hub's own errors, such as a
// message that is too large, with 500.
import { unescape as decode } from 'node:querystring';
import { SynapseError } from '../model/errors.js';
import { admit, checkVersion, type HttpExchange, readBody, sendEvents } from './exchange.js';
import { faultOf } from './faults.js';
import { METHODS } from './methods.js';
import { type Method, V1 } from './protocol.js';
import { V03_PROTO } from './v03.js';

const TASK = '/tasks/(?<id>[^/:]+)';
const WEBHOOKS = '/tasks/(?<taskId>[^/]+)/pushNotificationConfigs';

const ROUTES: [route: string, Method][] = [
  ['POST /message:send', 'SendMessage'],
  ['POST /message:stream', 'SendStreamingMessage'],
  ['GET /tasks', 'ListTasks'],
  [`GET ${TASK}`, 'GetTask'],
  [`POST ${TASK}:cancel`, 'CancelTask'],
  // The proto files say GET, and the prose says POST.
  [`(GET|POST) ${TASK}:subscribe`, 'SubscribeToTask'],
  [`POST ${WEBHOOKS}`, 'CreateTaskPushNotificationConfig'],
  [`GET ${WEBHOOKS}`, 'ListTaskPushNotificationConfigs'],
  [`GET ${WEBHOOKS}/(?<id>[^/]+)`, 'GetTaskPushNotificationConfig'],
  [`DELETE ${WEBHOOKS}/(?<id>[^/]+)`, 'DeleteTaskPushNotificationConfig'],
  ['GET /(extendedAgentCard|card)', 'GetExtendedAgentCard'],
];
const PATTERNS = ROUTES.map(([route, name]) => ({ pattern: new RegExp(`^${route}$`), name }));

/** The paths of 0.3 lie under /v1, and that says which version a request is in. */
export async function serveRest(exchange: HttpExchange): Promise<Response> {
  const { c, services } = exchange;
  const [, legacy, path = ''] = /\/a2a\/rest(\/v1)?(\/.*?)\/?$/.exec(new URL(c.req.url).pathname) ?? [];
  const { version, read, write } = legacy ? V03_PROTO : V1;
  // The media type of 1.0 goes to those who ask for it: older clients know only the plain one.
  const wanted = /application\/a2a\+json/i.test(`${c.req.header('accept')} ${c.req.header('content-type')}`);
  const json = (body: unknown, status = 200, headers = {}): Response =>
    Response.json(body, {
      status,
      headers: { ...headers, 'content-type': `application/${wanted ? 'a2a+json' : 'json'}` },
    });
  const errorBody = (error: unknown): object => {
    const { rpc, rest } = faultOf(error, services.hub.log);
    return legacy ? rpc : rest;
  };
  try {
    const call = admit(exchange);
    checkVersion(exchange);
    const { name, ids } = routeOf(c.req.method, path);
    const body = (await readBody(exchange)) ?? {};
    if (typeof body !== 'object' || Array.isArray(body))
      throw new SynapseError('INVALID_INPUT', 'The body must be an object.');
    const outcome = await METHODS[name]({ ...call, version }, read(name, { ...c.req.query(), ...body, ...ids }));
    return 'stream' in outcome ? sendEvents(exchange, outcome.stream, write, errorBody) : json(write(outcome));
  } catch (error) {
    const { rpc, rest, restStatus, headers } = faultOf(error, services.hub.log);
    return json(legacy ? rpc : rest, restStatus, headers);
  }
}

function routeOf(verb: string, path: string): { name: Method; ids: object } {
  for (const { pattern, name } of PATTERNS) {
    const match = pattern.exec(`${verb} ${path}`);
    if (match)
      return {
        name,
        ids: Object.fromEntries(Object.entries(match.groups ?? {}).map(([key, id]) => [key, decode(id)])),
      };
  }
  throw new SynapseError('NOT_FOUND', `A2A has no ${verb} ${path}.`);
}
