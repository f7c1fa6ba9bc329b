import * as z from 'zod';
import { checkMessageSize } from '../core/size.js';
import { operation, requireOwner } from './operation.js';
import { taskChecks } from './schemas.js';

export const verifyOn = operation(
  z.object({ text: z.string(), checks: taskChecks }),
  ({ hub, sender, signal }, { text, checks }) => {
    requireOwner(sender, 'have other nodes run checks');
    checkMessageSize(text, hub.limits.reply_bytes);
    hub.joined().validate(checks);
    return hub.joined().verify(checks, text, signal);
  },
);
