// The JSON-RPC binding. The SDK's JsonRpcTransportHandler refuses a call without `params`, gives a bad envelope -32602
// for -32600, and turns the hub's own errors, such as a message that is too large, into -32603 with no reason.
import { isLegacyJsonRpcMethod, legacyJsonRpcToV1Method } from '@a2a-js/sdk/compat/v0_3';
import { JsonRpcRequestMalformedError } from '@a2a-js/sdk/errors';
import * as z from 'zod';
import { messageOf } from '../model/errors.js';
import { admit, checkVersion, type HttpExchange, readBody, sendEvents } from './exchange.js';
import { faultOf } from './faults.js';
import { METHODS } from './methods.js';
import { type Method, type MethodResult, V1 } from './protocol.js';
import { V03_JSON } from './v03.js';

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const METHOD_NOT_FOUND = -32601;

const identified = z.object({ id: z.union([z.string(), z.number()]).nullish() });
const envelope = identified.extend({ jsonrpc: z.literal('2.0'), method: z.string(), params: z.unknown().optional() });

/** The name of the method says which version a request is in. */
export async function serveJsonRpc(exchange: HttpExchange): Promise<Response> {
  const { log } = exchange.services.hub;
  let id: string | number | null = null;
  const respond = (fields: object): object => ({ jsonrpc: '2.0', id, ...fields });
  try {
    const call = admit(exchange);
    const body = await readBody(exchange).catch((error: Error) => {
      throw error.cause instanceof SyntaxError ? refusal(PARSE_ERROR, messageOf(error)) : error;
    });
    id = identified.safeParse(body).data?.id ?? null;
    const { data: request } = envelope.safeParse(body);
    if (!request)
      throw refusal(
        INVALID_REQUEST,
        'Send one object with "jsonrpc": "2.0", a method, and a string or number as its id.',
      );
    checkVersion(exchange);

    // The SDK alone would take "constructor" for a method.
    const legacy = request.method.includes('/') && isLegacyJsonRpcMethod(request.method);
    const name = (legacy ? legacyJsonRpcToV1Method(request.method) : request.method) as Method;
    if (!Object.hasOwn(METHODS, name)) throw refusal(METHOD_NOT_FOUND, `There is no method "${name.slice(0, 100)}".`);
    const { version, read, write } = legacy ? V03_JSON : V1;
    const outcome = await METHODS[name]({ ...call, version }, read(name, request.params ?? {}));
    const result = (answer: MethodResult): object => respond({ result: write(answer) });
    if (!('stream' in outcome)) return Response.json(result(outcome));
    return sendEvents(exchange, outcome.stream, result, (error) => respond({ error: faultOf(error, log).rpc }));
  } catch (error) {
    const { rpc, rpcStatus: status, headers } = faultOf(error, log);
    return Response.json(respond({ error: rpc }), { status, headers });
  }
}

function refusal(envelopeCode: number, message: string): Error {
  return new JsonRpcRequestMalformedError({ envelopeCode, message });
}
