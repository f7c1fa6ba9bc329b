import type { IncomingMessage } from 'node:http';
import type * as z from 'zod';
import type { Hub } from '../hub/hub.js';
import { isOwner, type Sender } from '../hub/state/sender.js';
import { SynapseError } from '../model/errors.js';
import { checkDepth } from '../model/size.js';
import type { TokenRight } from '../model/tokens.js';
import { check } from '../protocol/fields.js';
import type { Contract, Contracts, OperationAccess } from '../protocol/operations/contract.js';
import type { Authenticator } from './auth/authenticator.js';
import { withWholeIds } from './short-ids.js';

export interface Call {
  hub: Hub;
  authenticator: Authenticator;
  sender: Sender;
  /** Aborts when the caller has gone. */
  signal: AbortSignal;
}

export interface HttpCall extends Call {
  request: IncomingMessage;
}

/** One thing that the hub does, the same for every door. It checks its own caller and input. */
export type Operation<Result, Via = Call> = (call: Via, input: unknown) => Promise<Result>;

type CallFor<C> = C extends { httpOnly: true } ? HttpCall : Call;
/** A whole response can set a cookie. */
type ResultOf<C extends Contract> = z.output<C['output']> | (C extends { httpOnly: true } ? Response : never);
type Runs<Group extends Contracts> = {
  [Name in keyof Group]: (
    call: CallFor<Group[Name]>,
    input: z.output<Group[Name]['input']>,
  ) => Promise<ResultOf<Group[Name]>>;
};
export type Implemented<Group extends Contracts> = {
  [Name in keyof Group]: Operation<ResultOf<Group[Name]>, CallFor<Group[Name]>>;
};

/** Gives each contract of a group its `run`. */
export function implement<Group extends Contracts>(group: Group, runs: NoInfer<Runs<Group>>): Implemented<Group> {
  const operations = Object.entries(group).map(([name, contract]) => [name, operation(contract, runs[name] as never)]);
  return Object.fromEntries(operations);
}

// A call's own fields lie this deep around the user's JSON.
const WRAPPING_DEPTH = 2;

/** Puts the checks before a `run`. Their order decides which refusal a caller gets. */
export function operation<Input, Result, Via extends Call>(
  { input: schema, access, ids }: { input: z.ZodType<Input> } & Pick<Contract, 'access' | 'ids'>,
  run: (call: Via, input: Input) => Promise<Result>,
): Operation<Result, Via> {
  if (access === 'anyone' || access === 'identified' || (typeof access === 'object' && access.atOnce)) {
    return async (call, input) => {
      requireOwnerIfAsked(call.sender, access);
      return run(call, check(schema, input));
    };
  }
  return async (call, input) => {
    requireRight(call.sender, access === 'send' || access === 'read' ? access : undefined);
    checkDepth(input, call.hub.limits.json_depth, WRAPPING_DEPTH);
    const checked = check(schema, input);
    if (call.hub.sessions.settling) await call.hub.sessions.settling;
    requireOwnerIfAsked(call.sender, access);
    return run(call, ids ? call.hub.store.peek(() => withWholeIds(call, checked, ids)) : checked);
  };
}

function requireOwnerIfAsked(sender: Sender, access: OperationAccess): void {
  if (typeof access === 'object' && !(access.orAgent && sender.agent)) requireOwner(sender, access.owner);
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
