// The parameters of the methods. The SDK's readers check next to nothing: they take an object for a text, a part with
// two contents, and bytes that are no base64, and hand on something that looks valid.
import * as z from 'zod';
import type { Part } from '../model/artifact.js';
import { TASK_STATES } from '../model/task.js';
import { flag, label } from '../protocol/fields.js';
import { stateName } from './protocol.js';

const MOST_PARTS = 100;
const MOST_PER_PAGE = 100;
const DEFAULT_PAGE = 50;
const CONTENTS = ['text', 'raw', 'url', 'data'];

/** An object as ProtoJSON has it: a key may be in snake case, and null or "" stands for a field that is not set. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const isSet = ([key, value]: [string, unknown]): boolean =>
    value === '' ? CONTENTS.includes(key) : value !== null && value !== undefined;
  const camel = (key: string): string => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return z.preprocess((input) => {
    if (typeof input !== 'object' || input === null || Array.isArray(input)) return input;
    const entries = Object.entries(input).filter(isSet);
    return Object.fromEntries(entries.map(([key, value]) => [camel(key), value]));
  }, z.object(shape));
}

/** The length is checked first, so that a huge list is refused without a look at its items. */
export function partsOf<T>(part: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(z.unknown()).min(1).max(MOST_PARTS).pipe(z.array(part));
}

const id = label.regex(/^\P{Cc}*$/u, 'must hold no control character');
const metadata = z.record(z.string(), z.unknown()).optional();
const count = z
  .union([z.number(), z.string().regex(/^\d+$/).transform(Number)], 'expected a number')
  .pipe(z.int().min(0));
const headerText = z
  .string()
  .max(8192)
  .regex(/^[ -~]*$/, 'must be printable ASCII');

const part = fields({
  text: z.string().optional(),
  raw: z
    .string()
    .regex(/^[\w+/\r\n-]*={0,2}\s*$/, 'expected base64')
    .optional(),
  url: z.url().optional(),
  data: z.unknown().optional(),
  filename: z.string().max(1000).optional(),
  mediaType: label.optional(),
  metadata,
}).refine(
  (one) => CONTENTS.filter((key) => key in one).length === 1,
  `must hold exactly one of ${CONTENTS.join(', ')}`,
) as z.ZodType<Part>;

const message = fields({
  messageId: id,
  role: z.literal(['ROLE_USER', 1], 'must be the role of the user').transform(() => 'ROLE_USER' as const),
  parts: partsOf(part),
  contextId: id.optional(),
  taskId: id.optional(),
  metadata,
});

/** The result of a program agent that answers with an A2A message. */
export const agentMessage = fields({ role: z.literal('ROLE_AGENT'), parts: partsOf(part) });

const webhook = {
  id: id.optional(),
  url: z.url({ protocol: /^https?$/, error: 'expected an http or https URL' }).max(2048),
  token: headerText.optional(),
  authentication: fields({
    scheme: z.string().regex(/^[\w.+-]{1,64}$/, 'expected the name of an HTTP scheme, such as Bearer'),
    credentials: headerText.optional(),
  }).optional(),
};

export const sendRequest = fields({
  message,
  configuration: fields({
    returnImmediately: z.boolean().optional(),
    historyLength: count.optional(),
    taskPushNotificationConfig: fields(webhook).optional(),
  }).default({}),
});

export const taskRequest = fields({ id, historyLength: count.optional() });

export const listRequest = fields({
  contextId: id.optional(),
  status: z.enum([...TASK_STATES.map(stateName), 'TASK_STATE_AUTH_REQUIRED', 'TASK_STATE_UNSPECIFIED']).optional(),
  pageSize: count.pipe(z.number().min(1).max(MOST_PER_PAGE)).default(DEFAULT_PAGE),
  pageToken: z
    .string()
    .regex(/^\d{1,15}-\d{1,15}$/, 'expected the nextPageToken of the page before')
    .transform((token) => token.split('-').map(Number) as [number, number])
    .optional(),
  historyLength: count.optional(),
  statusTimestampAfter: z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
  includeArtifacts: flag.default(false),
});

export const newWebhookRequest = fields({ ...webhook, taskId: id });
export const webhookRequest = fields({ taskId: id, id: id.optional() });

export type SendRequest = z.output<typeof sendRequest>;
export type WantedWebhook = Omit<z.output<typeof newWebhookRequest>, 'taskId'>;
