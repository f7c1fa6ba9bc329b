import * as z from 'zod';
import { messageOf, SynapseError } from '../model/errors.js';
import { plainForms } from '../model/plain-forms.js';
import { parseUntrusted } from '../protocol/json-text.js';
import { invalid } from './services/failure.js';

/** What a file or a frame holds, before it is checked. */
export type RequestFields = Record<string, unknown>;

const RIGHT_FORM = '{"type": "QUESTION", "sender": "<you>", "target": "<agent or group>", "question": "<text>"}';

const missingOr = (fault: string) => ({
  error: ({ input }: { input: unknown }) => (input === undefined || input === null ? 'is missing' : fault),
});
const anything = z.unknown().optional();
const filled = z.string(missingOr('must be text')).refine((value) => value.trim(), 'is empty');
const name = z
  .union([z.string(), z.int()], missingOr('must be a name'))
  .transform((value) => String(value).trim())
  .pipe(z.string().min(1, 'is empty').max(200, 'is longer than 200 characters'))
  .refine((value) => !/\p{Cc}/u.test(value), 'must be a name on one line');

const sender = name.nullish();
const REQUESTS = {
  QUESTION: z.object({ type: z.literal('QUESTION'), sender, target: name, question: filled }),
  // The services check their own fields.
  SEND_LINE: z.object({ type: z.literal('SEND_LINE'), sender, message: anything, to: anything }),
  GITHUB_ISSUE: z.object({
    type: z.literal('GITHUB_ISSUE'),
    sender,
    target: name,
    repository: anything,
    issue_number: anything,
    question: anything,
  }),
};

export type BridgeRequest = z.infer<(typeof REQUESTS)[keyof typeof REQUESTS]>;

/** Throws INVALID_JSON for what more bytes might still mend. */
export function parseFields(bytes: Uint8Array): RequestFields {
  let value: unknown;
  try {
    value = parseUntrusted(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    if (error instanceof SynapseError) throw error;
    const fault = error instanceof SyntaxError ? `is not JSON: ${messageOf(error)}` : 'is not UTF-8. Save it as UTF-8';
    throw new SynapseError('INVALID_JSON', `This ${bytes.length === 0 ? 'is empty' : fault}.`);
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value as RequestFields;
  throw invalid(`Expected one JSON object, such as ${RIGHT_FORM}`);
}

export function typeOf({ type }: RequestFields): string {
  return typeof type === 'string' ? plainForms(type).trim().toUpperCase() : '';
}

/** Whom even a refusal is addressed to. */
export function senderOf(fields: RequestFields): string | null {
  return sender.safeParse(fields.sender).data ?? null;
}

export function checkFields<T>(schema: z.ZodType<T>, fields: RequestFields): T {
  const result = schema.safeParse(fields);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => `"${path.join('.')}": ${message}`);
  throw invalid(`${faults.slice(0, 5).join('; ')}.`);
}

export function readRequest(fields: RequestFields): BridgeRequest {
  const type = typeOf(fields);
  const mistakes = [
    !type && 'message_type' in fields && 'Write "type", not "message_type".',
    !filled.safeParse(fields.question).success &&
      'question' in Object(fields.content) &&
      'Put "question" at the top level, not in "content.question".',
  ].filter(Boolean);
  if (mistakes.length > 0) throw invalid(`${mistakes.join(' ')} The right form is ${RIGHT_FORM}`);
  if (!Object.hasOwn(REQUESTS, type)) {
    const fault = type ? `The type "${type.slice(0, 50)}" is unknown` : '"type" is missing';
    throw invalid(`${fault}. The types are ${Object.keys(REQUESTS).join(', ')}, as in ${RIGHT_FORM}`);
  }
  return checkFields<BridgeRequest>(REQUESTS[type as keyof typeof REQUESTS], { ...fields, type });
}
