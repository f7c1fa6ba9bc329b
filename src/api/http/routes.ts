import * as z from 'zod';
import { check } from '../../protocol/fields.js';
import type { HttpRoute } from '../../protocol/operations/contract.js';
import type { HttpCall } from '../define.js';
import { OPERATIONS } from '../operations/index.js';

interface RequestParts {
  path: Record<string, string>;
  query: Record<string, string>;
  body: unknown;
}

/** An operation's `HttpRoute`, with all that follows from its contract filled in. */
export interface ServedRoute {
  method: 'get' | 'post' | 'delete';
  path: string;
  summary: string;
  /** It needs no token, and its caller is a guest. */
  public: boolean;
  query: z.core.$ZodShape;
  body: z.ZodType | undefined;
  response: z.ZodType;
  run(call: HttpCall, parts: RequestParts): Promise<unknown>;
}

export const ROUTES: ServedRoute[] = OPERATIONS.flatMap((operation) =>
  (operation.http ?? []).map((http) => routeOf(operation, http)),
);

export function fieldsInPath(path: string): string[] {
  return path.match(/(?<=:)\w+/g) ?? [];
}

function routeOf({ input, output, access, run }: (typeof OPERATIONS)[number], http: HttpRoute): ServedRoute {
  const { route, summary, bodyAs, fixed, outputAs } = http;
  const [verb, path] = route.split(' ') as [string, string];
  const inPath = fieldsInPath(path);
  const rest = Object.fromEntries(Object.entries(input.shape).filter(([field]) => !inPath.includes(field)));
  const query = http.query?.shape ?? (verb === 'POST' ? {} : rest);
  const body = verb === 'POST' && http.body === undefined ? bodyOf(input, rest) : (http.body ?? undefined);

  // Only the fields that the route describes get in: an operation may take more on the socket.
  const inputOf = (parts: RequestParts): unknown =>
    body === input
      ? parts.body
      : {
          ...(bodyAs ? { [bodyAs]: parts.body } : body && (check(body, parts.body) as object)),
          ...Object.fromEntries(Object.entries(parts.query).filter(([field]) => Object.hasOwn(query, field))),
          ...parts.path,
          ...fixed,
        };

  return {
    method: verb.toLowerCase() as ServedRoute['method'],
    path,
    summary,
    public: access === 'anyone',
    query,
    body,
    response: outputAs ? z.object({ [outputAs]: output }) : output,
    async run(call, parts) {
      const result = await run(call, inputOf(parts));
      return outputAs ? { [outputAs]: result } : result;
    },
  };
}

/** The body that holds these fields of the input. A caller that needs none of them may send none. */
function bodyOf(input: z.ZodObject, fields: z.core.$ZodShape): z.ZodType | undefined {
  const schemas = Object.values(fields);
  if (schemas.length === 0) return undefined;
  if (schemas.every((schema) => schema instanceof z.ZodOptional)) return z.object(fields).optional();
  return schemas.length === Object.keys(input.shape).length ? input : z.object(fields);
}
