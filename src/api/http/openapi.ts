import * as z from 'zod';
import { eventQuery } from './event-socket.js';
import { fieldsInPath, ROUTES, type ServedRoute } from './routes.js';
import { terminalSize } from './terminal-socket.js';

const failure = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** The OpenAPI document, from the same routes and schemas that serve the requests. */
export function openApi(): object {
  const paths: Record<string, Record<string, object>> = {
    '/healthz': { get: { summary: 'Liveness', security: [], responses: { 200: { description: 'The hub runs' } } } },
    '/api/events': {
      get: {
        summary: 'A WebSocket of events, each { seq, type, at, task?, agent? }',
        parameters: queryParameters(eventQuery.shape),
        responses: { 101: { description: 'The WebSocket is open' } },
      },
    },
    '/api/agents/{agent}/terminal': {
      get: {
        summary:
          "A WebSocket to an agent's terminal. Binary frames are its bytes; a text frame { cols, rows } resizes it",
        parameters: [...pathParameters('/:agent'), ...queryParameters(terminalSize.shape)],
        responses: { 101: { description: 'The WebSocket is open' } },
      },
    },
  };
  for (const route of ROUTES) {
    const path = route.path.replace(/:(\w+)/g, '{$1}');
    paths[path] = { ...paths[path], [route.method]: describe(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Synapse', version: SYNAPSE_VERSION },
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    security: [{ token: [] }],
    paths,
  };
}

function describe({ path, summary, public: open, query, body, response }: ServedRoute): object {
  return {
    summary,
    ...(open && { security: [] }),
    parameters: [...pathParameters(path), ...queryParameters(query)],
    requestBody: body && { required: !(body instanceof z.ZodOptional), content: json(body) },
    responses: {
      200: { description: 'Done', content: json(response) },
      default: { description: 'Refused', content: json(failure) },
    },
  };
}

function pathParameters(path: string): object[] {
  return fieldsInPath(path).map((name) => ({ name, in: 'path', required: true, schema: { type: 'string' } }));
}

function queryParameters(query: z.core.$ZodShape): object[] {
  return Object.entries(query).map(([name, schema]) => ({ name, in: 'query', schema: jsonSchema(schema) }));
}

function json(schema: z.ZodType): object {
  return { 'application/json': { schema: jsonSchema(schema) } };
}

function jsonSchema(schema: z.core.$ZodType): object {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}
