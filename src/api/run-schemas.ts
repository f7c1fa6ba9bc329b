import * as z from 'zod';
import { nameKey, RESERVED_NAMES } from '../model/agent.js';
import type { Join, NumberedReport, RunState } from '../protocol/rpc.js';
import { artifact, label, prompt, taskError } from './schemas.js';

// Whatever can follow an @ and stand in a list of targets, a URL and a terminal.
export const name = z
  .string()
  .max(64)
  .regex(/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.・-]*$/u, 'use letters, digits, "_", "-" and "."')
  .refine((text) => !RESERVED_NAMES.includes(nameKey(text)), `${RESERVED_NAMES.join(', ')} are reserved`)
  .refine((text) => !/^synapse-.+-\d+$/.test(nameKey(text)), 'this is the form of an id');
const port = z.int().min(1).max(65_535);
const pid = z.int().positive().nullable();

export const runState: z.ZodType<RunState> = z.object({
  status: z.enum(['starting', 'idle', 'busy', 'waiting']),
  hold: z.string().nullable(),
  prompt: prompt.optional(),
  pid,
  relaunch: z
    .object({
      profile: z.string(),
      args: z.array(z.string()),
      conversation: z.string().nullable(),
      instructions: z.string().nullish(),
      remote: z
        .object({
          url: z.string(),
          tokenEnv: z.string().optional(),
          tokenFile: z.string().optional(),
          caFile: z.string().optional(),
          certFile: z.string().optional(),
          keyFile: z.string().optional(),
          connectTimeout: z.number(),
        })
        .optional(),
      pane: z.object({ socket: z.string(), server: z.string(), id: z.string(), program: z.string() }).optional(),
    })
    .nullable(),
});

export const numberedReport: z.ZodType<NumberedReport> = z.object({
  seq: z.int().positive(),
  report: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('started'), taskId: label }),
    z.object({ kind: z.literal('returned'), taskId: label, failure: z.string().optional() }),
    z.object({ kind: z.literal('question'), taskId: label, question: z.string().nullable() }),
    // A malformed artifact is dropped: refusing its report would hold up all the later ones.
    z.object({ kind: z.literal('artifact'), taskId: label, artifact: artifact.catch({ id: 'malformed', parts: [] }) }),
    z.object({ kind: z.literal('warning'), taskId: label, warning: taskError }),
    z.object({
      kind: z.literal('ended'),
      taskId: label.nullable(),
      outcome: z.enum(['answered', 'succeeded', 'failed', 'canceled', 'rejected']),
      reply: z.string(),
      said: z.string().optional(),
      started: z.boolean().optional(),
      error: taskError.optional(),
      result: z.unknown().optional(),
    }),
  ]),
});

export const join: z.ZodType<Join> = z.object({
  credential: label,
  registration: z.object({
    name: name.nullable(),
    replaces: label.optional(),
    port: port.nullable(),
    firstPort: port,
    traits: z.object({
      profile: name,
      unit: name.nullable(),
      groups: z.array(name),
      capabilities: z.array(label),
      accept: z.array(label).nullable(),
      executes: z.boolean(),
      cwd: z.string(),
      project: z.string().nullable(),
      concurrency: z.int().positive(),
      source: z.enum(['prose', 'output']),
      foldsUpdates: z.boolean(),
      routing: z.object({ enabled: z.boolean(), anywhere: z.boolean(), ignore_patterns: z.array(z.string()) }),
      detection: z.object({
        enabled: z.boolean(),
        additional_patterns: z.array(
          z.object({ pattern: z.string(), code: label, severity: z.enum(['error', 'warning']).optional() }),
        ),
      }),
      takesInput: z.boolean().optional(),
      steers: z.boolean().optional(),
      ssl: z
        .object({
          enabled: z.boolean(),
          auto_generate: z.boolean(),
          cert_file: z.string().nullable(),
          key_file: z.string().nullable(),
          ca_file: z.string().nullable(),
          verify_client: z.boolean(),
        })
        .optional(),
      hostPid: pid,
      socket: z.string().nullable(),
    }),
  }),
  state: runState,
  reports: z.array(numberedReport),
  open: z.array(label),
});
