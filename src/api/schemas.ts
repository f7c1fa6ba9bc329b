import * as z from 'zod';
import { AGENT_STATUSES, type Agent, type AgentStatus, type Prompt } from '../model/agent.js';
import type { Artifact } from '../model/artifact.js';
import { SynapseError } from '../model/errors.js';
import { PRIORITIES, PRIORITY_BY_LEVEL, type Priority, readPriority } from '../model/priority.js';
import { MESSAGE_TYPES, TASK_STATES, type Task } from '../model/task.js';
import { VERDICTS, type Verification } from '../model/verification.js';

const MOST_TARGETS = 1000;
const MOST_PER_PAGE = 1000;

const compiled = new WeakMap<z.ZodType, z.ZodType>();

/** Checks input at the edge, and names the field that is wrong. */
export function check<T>(schema: z.ZodType<T>, input: unknown): T {
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema));
  const result = (compiled.get(schema) as z.ZodType<T>).safeParse(input);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new SynapseError('INVALID_INPUT', faults.slice(0, 5).join('; '));
}

/** Null reads as absent: clients in many languages cannot leave a field out. */
export function optional<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

/** Text or a number that a reader turns into a value. */
function spelled<T>(expected: string, read: (text: string) => T | undefined): z.ZodType<T> {
  return z
    .union([z.string(), z.number()], `expected ${expected}`)
    .transform((input, context) => {
      const value = read(String(input).trim());
      if (value === undefined) context.addIssue(`expected ${expected}`);
      return value as T;
    })
    .describe(expected);
}

function oneOf<Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  const plain = (word: string): string => word.toLowerCase().replaceAll('_', '-');
  return spelled(`one of ${words.join(', ')}`, (text) => words.find((word) => plain(word) === plain(text)));
}

const statuses = spelled<readonly AgentStatus[]>(`running or one of ${AGENT_STATUSES.join(', ')}`, (text) => {
  if (text.toLowerCase() === 'running') return ['idle', 'busy', 'waiting'];
  const status = AGENT_STATUSES.find((one) => one === text.toLowerCase());
  return status && [status];
});

const priorityOn = (scale: readonly Priority[]): z.ZodType<Priority> =>
  spelled(`one of ${PRIORITIES.join(', ')}, or 0 (${scale[0]}) to ${scale.length - 1} (${scale.at(-1)})`, (text) =>
    readPriority(text, scale),
  );

export const priority = priorityOn(PRIORITY_BY_LEVEL);
export const label = z.string().min(1).max(200);
export const count = z.coerce.number().int().min(0);
export const flag = z.union([z.boolean(), z.stringbool()]);
const milliseconds = z.number().min(0).max(1e15).transform(Math.ceil);
const time = spelled('a time in ISO 8601', (text) => (/^\d{4}\D/.test(text) && Date.parse(text)) || undefined);
const filter = optional(z.object({ status: optional(statuses) }));
const target = z.string().max(MOST_TARGETS * 20);

const command = z.string().trim().min(1);
export const taskChecks = z.strictObject({
  verify: optional(z.boolean()),
  check: optional(command),
  allow: optional(z.array(command)),
  claim: optional(label),
  require: optional(z.array(command)),
  retries: optional(z.int().min(0).max(100)),
  timeLimit: optional(milliseconds),
  checkOn: optional(z.array(label).min(1).max(MOST_TARGETS)),
  quorum: optional(z.int().min(1)),
});
const checks = optional(taskChecks);

export const routedMessage = z
  .object({
    id: optional(label),
    target: z.union([target, z.array(label).max(MOST_TARGETS)], 'expected a name or a list of names'),
    content: optional(z.string()),
    message: optional(z.string()).describe('Another name for content'),
    sender: optional(label),
    priority: optional(priority).describe('Another place for metadata.priority'),
    threadId: optional(label),
    checks,
    filter,
    metadata: optional(
      z.object({
        sender: optional(label),
        priority: optional(priority),
        expiry: optional(time),
        format: optional(oneOf(['text', 'json', 'markdown'] as const)),
      }),
    ),
    options: optional(
      z.object({
        execute: optional(z.boolean()),
        trackDelivery: optional(z.boolean()),
        timeout: optional(milliseconds),
        ttl: optional(milliseconds),
        response: optional(z.boolean()),
        steer: optional(z.boolean()),
      }),
    ),
  })
  .refine(({ content, message }) => (content ?? message)?.trim(), { path: ['content'], error: 'the message is empty' })
  .refine(({ content, message }) => content === undefined || message === undefined || content === message, {
    path: ['message'],
    error: 'is another name for content; give only one of them',
  });

export const envelope = z.object({
  id: optional(label),
  correlationId: optional(label),
  from: optional(label),
  to: optional(target),
  type: oneOf(MESSAGE_TYPES),
  priority: optional(priorityOn(PRIORITIES)),
  payload: z.unknown().optional(),
  ttl: optional(milliseconds),
  timestamp: optional(time),
  threadId: optional(label),
  checks,
  filter,
  timeout: optional(milliseconds),
});

export const paging = z.object({
  limit: optional(count.min(1).max(MOST_PER_PAGE)),
  cursor: optional(z.string().regex(/^\d{1,15}$/, 'expected the "next" of the page before')),
});

export const nextPage = z.string().nullable().describe('The cursor of the next page');

export const taskQuery = paging.extend({
  agent: optional(label),
  thread: optional(label),
  message: optional(label),
  state: optional(oneOf(TASK_STATES)),
});

export const agentQuery = paging.extend({ status: optional(statuses) });

export const seenPrompt = z.object({
  prompt: optional(label).describe("The id of the agent's prompt that you saw. Any other is left unanswered"),
  question: optional(z.string()).describe("The task's question as you saw it. Any other prompt is left unanswered"),
});

export const taskError = z.object({
  code: label,
  message: z.string(),
  data: z.looseObject({ original_output: z.string(), severity: z.enum(['error', 'warning']) }),
});

const partContent = z.union([
  z.object({ text: z.string() }),
  z.object({ url: z.url() }),
  z.object({ raw: z.base64() }),
  z.object({ data: z.unknown() }),
]);

export const artifact: z.ZodType<Artifact> = z.object({
  id: label,
  name: z.string().optional(),
  parts: z.array(z.object({ mediaType: z.string().optional(), filename: z.string().optional() }).and(partContent)),
  append: z.boolean().optional(),
  last: z.boolean().optional(),
});

const verdict = z.enum(VERDICTS);

export const signedVerdict = z.object({
  node: label,
  verdict,
  cause: z.string(),
  digest: z.string(),
  publicKey: z.string(),
  signature: z.string(),
});

export const verification: z.ZodType<Verification> = z.object({
  verdict,
  status: z.string().nullable(),
  data: z.unknown(),
  source: z.enum(['agent', 'fallback']),
  layers: z.array(
    z.looseObject({
      name: z.enum(['format', 'integrity', 'external', 'require', 'quorum']),
      ok: z.boolean(),
      message: z.string().optional(),
    }),
  ),
  verdicts: z.array(signedVerdict).optional(),
});

export const task: z.ZodType<Task> = z.object({
  id: z.string(),
  messageId: z.string(),
  threadId: z.string(),
  from: z.string(),
  to: z.string(),
  agentId: z.string().nullable(),
  senderId: z.string().nullable(),
  type: z.enum(MESSAGE_TYPES).nullable(),
  priority: z.enum(PRIORITIES),
  content: z.string(),
  format: z.enum(['text', 'json', 'markdown']),
  payload: z.unknown(),
  correlationId: z.string().nullable(),
  state: z.enum(TASK_STATES),
  question: z.string().nullable(),
  progress: z.unknown(),
  reply: z.string().nullable(),
  result: z.unknown(),
  warnings: z.array(taskError),
  attempts: z.int(),
  verification: verification.nullable(),
  error: taskError.nullable(),
  queuedAt: z.iso.datetime(),
  deliveredAt: z.iso.datetime().nullable(),
  finishedAt: z.iso.datetime().nullable(),
});

export const answerText = z.string().refine((text) => text.trim(), 'the answer is empty');
export const questionAnswer = z.object({
  prompt: label,
  text: answerText.describe("A choice's label or number, or your own words. One line for each question"),
});

export const prompt: z.ZodType<Prompt> = z.object({
  id: label,
  kind: z.enum(['permission', 'question']),
  text: z.string(),
  choices: z.array(z.string()),
});

export const agent: z.ZodType<Agent> = z.object({
  id: z.string(),
  name: z.string(),
  node: z.string().nullable().describe('The node that it runs on. Null for an agent of this hub'),
  profile: z.string(),
  status: z.enum(AGENT_STATUSES),
  waitingFor: z.string().nullable(),
  prompt: prompt.nullable(),
  unit: z.string().nullable(),
  groups: z.array(z.string()),
  capabilities: z.array(z.string()),
  project: z.string().nullable(),
  cwd: z.string(),
  url: z.string(),
  httpsUrl: z.string().nullable(),
  pid: z.int().nullable(),
  hostPid: z.int().nullable(),
  queued: z.int(),
  taskId: z.string().nullable(),
});
