import type * as z from 'zod';

/** Who may call an operation. api/define.ts enforces it. */
export type OperationAccess =
  /** Needs no token. The caller is a guest. */
  | 'anyone'
  /** Whoever the hub lets in, with any token. */
  | 'identified'
  /** Insiders, and a token for others that has this right. */
  | 'send'
  | 'read'
  /** The owner, agents and guests, but no token for others. */
  | 'insider'
  | OwnerOnly;

export interface OwnerOnly {
  /** Completes the refusal "Only the person can …". */
  owner: string;
  orAgent?: true;
  /** Refuses before the input is looked at, and does not wait for agents to return to a hub that has just started. */
  atOnce?: true;
}

/**
 * An operation's place in the HTTP API. Each `:name` of the path is a field of the input. The other fields are the
 * body of a POST, and otherwise the query.
 */
export interface HttpRoute {
  route: `${'GET' | 'POST' | 'DELETE'} /${string}`;
  summary: string;
  /** These two replace the schemas that follow from the input. An optional body may be left out altogether. */
  query?: z.ZodObject;
  body?: z.ZodType | null;
  /** The field of the input that the whole body goes into. */
  bodyAs?: string;
  /** Fields of the input that the route itself decides. */
  fixed?: Record<string, unknown>;
  /** The field of the response that holds the output, where that is a list. */
  outputAs?: string;
}

/** What an id in the input stands for. api/short-ids.ts says how the kinds of thread differ. */
export type IdKind = 'task' | 'run' | 'thread' | 'threadOrTask' | 'threadToRead';

/** One thing that the hub does, as its callers see it. Its `run` is in the file of the same name in api/operations/. */
export interface Contract {
  input: z.ZodObject;
  /** The fields of the input that may hold the start of an id. Its `run` gets them whole. */
  ids?: Readonly<Record<string, IdKind>>;
  /** Gives the types and OpenAPI. Answers are not checked against it. */
  output: z.ZodType;
  access: OperationAccess;
  /** Doing it twice is the same as doing it once, so a client repeats it after a hub's crash. */
  repeatable?: true;
  http?: readonly HttpRoute[];
  /** Not offered as a call on the socket. Its `run` gets the request. */
  httpOnly?: true;
}

export type Contracts = Record<string, Contract>;
