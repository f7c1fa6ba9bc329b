import type { IncomingMessage } from 'node:http';
import { SynapseError } from '../core/errors.js';

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** The addresses under which the hub may be called. */
export class Origins {
  /** Keeps web pages out: one can reach loopback under its own host name, or from its own origin. */
  check(request: IncomingMessage): void {
    const { host = '', origin } = request.headers;
    if (!LOOPBACK.test(host)) throw new SynapseError('FORBIDDEN', 'The Host header must be localhost or 127.0.0.1.');
    if (origin !== undefined && origin.toLowerCase() !== this.of(request)) {
      throw new SynapseError('FORBIDDEN', 'Requests from the pages of another origin are refused.');
    }
  }

  /** The scheme, host and port that the caller used. */
  of(request: IncomingMessage): string {
    return `http://${request.headers.host}`.toLowerCase();
  }
}
