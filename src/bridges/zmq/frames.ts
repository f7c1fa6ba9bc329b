import * as z from 'zod';

const list = z.union([z.array(z.string()), z.string().transform((one) => [one])], 'must be a list of names').nullish();

/** The hub judges the names. */
export const registration = z.object({
  name: z.string('is missing'),
  groups: list,
  capabilities: list,
  unit: z.string().nullish(),
  concurrency: z.int().min(1).max(1000).nullish(),
  silence_ms: z.int().min(100).max(86_400_000).nullish(),
});

export const aboutTask = z.object({ task_id: z.string("must be the QUESTION's task_id") });
export const answer = z.object({ answer: z.string('must be text') });
export const failure = z.object({
  error: z.union(
    [z.object({ code: z.string().nullish(), message: z.string() }), z.string().transform((message) => ({ message }))],
    'must be text, or {"code", "message"}',
  ),
});

export type WorkerRegistration = z.infer<typeof registration>;
