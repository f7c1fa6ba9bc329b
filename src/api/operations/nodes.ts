import * as z from 'zod';
import { checkMessageSize } from '../../model/size.js';
import { validateChecks } from '../../verify/task-check.js';
import { operation, requireOwner } from '../define.js';
import { taskChecks } from '../schemas.js';

export const verifyOn = operation(
  z.object({ text: z.string(), checks: taskChecks }),
  async ({ hub, sender, signal }, { text, checks }) => {
    requireOwner(sender, 'have other nodes run checks');
    checkMessageSize(text, hub.limits.reply_bytes);
    validateChecks(checks);
    hub.joined().validate(checks);
    return (await hub.joined().check(checks, text, signal)).verification;
  },
);
