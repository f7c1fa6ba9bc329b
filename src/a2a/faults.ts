import { A2AError, RequestMalformedError, restStatusFor, toJsonRpcError, toRestErrorBody } from '@a2a-js/sdk/errors';
import { httpError } from '../api/http/errors.js';
import type { Log } from '../hub/state/log.js';
import { hasCode, SynapseError } from '../model/errors.js';

/** One error, in the forms of both bindings. */
export interface Fault {
  /** JSON-RPC answers with 200, except for what HTTP itself has to say, such as 401 or 429. */
  rpcStatus: number;
  rpc: { code: number; message: string; data?: unknown };
  restStatus: number;
  rest: object;
  headers: Record<string, string>;
}

const SERVER_ERROR = -32000;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;
const STATUS_NAMES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  413: 'INVALID_ARGUMENT',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

export function faultOf(thrown: unknown, log: Log): Fault {
  const malformed = thrown instanceof SynapseError && ['INVALID_INPUT', 'TOO_DEEP'].includes(thrown.code);
  const error = malformed ? new RequestMalformedError(thrown.message) : thrown;
  if (error instanceof A2AError) {
    const restStatus = restStatusFor(error);
    return {
      rpcStatus: 200,
      rpc: toJsonRpcError(error),
      restStatus,
      rest: toRestErrorBody(error, restStatus),
      headers: {},
    };
  }

  // A caller that has gone is no fault of the hub's.
  if (!(error instanceof SynapseError || hasCode(error, 'ABORT_ERR')))
    log.error({ err: error }, 'an A2A request failed');
  const { status, headers, body } = httpError(error);
  const { code: reason, message } = body.error;
  const details = [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, domain: 'synapse' }];
  const code = status === 413 ? INVALID_PARAMS : status === 500 ? INTERNAL_ERROR : SERVER_ERROR;
  return {
    rpcStatus: status,
    rpc: { code, message, data: details },
    restStatus: status,
    rest: { error: { code: status, status: STATUS_NAMES[status] ?? 'FAILED_PRECONDITION', message, details } },
    headers,
  };
}
