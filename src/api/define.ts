import type * as z from 'zod';
import type { Hub } from '../hub/hub.js';
import { isOwner, type Sender } from '../hub/state/sender.js';
import { SynapseError } from '../model/errors.js';
import { checkDepth } from '../model/size.js';
import type { TokenRight } from '../model/tokens.js';
import type { Authenticator } from './auth/authenticator.js';
import { check } from './schemas.js';

export interface Call {
  hub: Hub;
  authenticator: Authenticator;
  sender: Sender;
  /** Aborts when the caller has gone. */
  signal: AbortSignal;
}

/** One thing that the hub does, the same for every door. It checks its own input. */
export type Operation<Result> = (call: Call, input: unknown) => Promise<Result>;

// A call's own fields lie this deep around the user's JSON.
const WRAPPING_DEPTH = 2;

/** It is closed to tokens for others, unless it names the right that opens it. */
export function operation<Input, Result>(
  schema: z.ZodType<Input>,
  run: (call: Call, input: Input) => Promise<Result>,
  right?: TokenRight,
): Operation<Result> {
  return async (call, input) => {
    requireRight(call.sender, right);
    checkDepth(input, call.hub.limits.json_depth, WRAPPING_DEPTH);
    const checked = check(schema, input);
    if (call.hub.sessions.settling) await call.hub.sessions.settling;
    return run(call, checked);
  };
}

export function requireRight({ token }: Sender, right: TokenRight | undefined): void {
  if (!token || (right && token.rights.includes(right))) return;
  throw new SynapseError('FORBIDDEN', right ? `This token has no right to ${right}.` : "This needs the owner's token.");
}

export function requireOwner(sender: Sender, action: string): void {
  if (!isOwner(sender)) {
    throw new SynapseError('FORBIDDEN', `Only the person can ${action}, and this comes from ${sender.name}.`);
  }
}
