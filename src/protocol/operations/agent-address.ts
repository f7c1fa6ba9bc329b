import * as z from 'zod';
import { optional, priority, waiting } from '../fields.js';
import { task } from '../records.js';
import type { Contracts } from './contract.js';

const part = z.union(
  [z.object({ text: z.string() }), z.object({ data: z.record(z.string(), z.unknown()) })],
  'expected a text or data part',
);
export const prioritySend = z.object({
  message: z.union(
    [z.string(), z.object({ parts: z.array(part) })],
    'expected text, or an A2A message with text or data parts',
  ),
  priority: optional(priority),
});

// Each finds its agent, and then calls `route` or `task`, which checks the caller's rights and the rest of the input.
const passedOn = z.object({ agent: z.string(), wait: z.unknown().optional() });

/** A route under /agents/:agent is also served at that agent's own port. */
export const AGENT_ADDRESS = {
  sendToAgent: {
    input: passedOn.extend({ body: z.unknown(), priority: z.unknown().optional() }),
    output: z.object({ task_id: z.string(), task }),
    access: 'identified',
    httpOnly: true,
    http: [
      {
        route: 'POST /agents/:agent/tasks/send-priority',
        summary: 'Send this agent a message',
        query: waiting.extend({ priority: optional(priority) }),
        body: prioritySend,
        bodyAs: 'body',
      },
    ],
  },
  taskOfAgent: {
    input: passedOn.extend({ id: z.string() }),
    output: task,
    access: 'identified',
    httpOnly: true,
    http: [{ route: 'GET /agents/:agent/tasks/:id', summary: "Get one of this agent's tasks", query: waiting }],
  },
} as const satisfies Contracts;
