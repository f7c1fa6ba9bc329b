import { flag, optional, waiting } from '../fields.js';
import { receipt } from '../records.js';
import { envelope, onBehalf, routedMessage } from '../requests.js';
import type { Contracts } from './contract.js';

const sending = waiting.extend({ onBehalf: optional(onBehalf) });

// A send can be repeated because a client always gives it an id.
export const SEND = {
  route: {
    input: sending.extend({ message: routedMessage, single: optional(flag) }),
    output: receipt,
    access: 'send',
    repeatable: true,
    http: [
      {
        route: 'POST /api/messages',
        summary: 'Send a message',
        query: waiting,
        body: routedMessage,
        bodyAs: 'message',
      },
    ],
  },
  publish: {
    input: sending.extend({ envelope }),
    output: receipt,
    access: 'send',
    repeatable: true,
    http: [
      {
        route: 'POST /api/envelopes',
        summary: 'Send a typed envelope',
        query: waiting,
        body: envelope,
        bodyAs: 'envelope',
      },
    ],
  },
} as const satisfies Contracts;
