import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { SynapseError } from '../../model/errors.js';
import type { Call } from '../define.js';
import * as agents from '../operations/agents.js';
import * as attest from '../operations/attest.js';
import * as control from '../operations/control.js';
import * as history from '../operations/history.js';
import * as needs from '../operations/needs.js';
import * as sending from '../operations/send.js';
import * as signIn from '../operations/sign-in.js';
import * as tasks from '../operations/tasks.js';
import * as workflow from '../operations/workflows.js';
import * as schemas from '../schemas.js';

export interface RouteInput {
  path: Record<string, string>;
  query: Record<string, string>;
  body: unknown;
  request: IncomingMessage;
}

/** One HTTP route. Its schemas describe it in the OpenAPI document; its operation checks the input with them. */
export interface Route {
  method: 'get' | 'post' | 'delete';
  path: string;
  summary: string;
  /** It needs no token, and its caller is a guest. */
  public?: boolean;
  query?: z.ZodObject;
  /** An optional one may be left out altogether. */
  body?: z.ZodType;
  response: z.ZodType;
  run(call: Call, input: RouteInput): Promise<unknown>;
}

const { agent, task, optional, nextPage: next } = schemas;
const waiting = z.object({ wait: optional(schemas.flag).describe('Answer only when the tasks have ended') });
const receipt = z.object({ id: z.string(), tasks: z.array(task) });
const taskPage = z.object({ tasks: z.array(task), next });
const answerBody = schemas.seenPrompt.optional();
const replyBody = z.object({
  text: z.string(),
  question: z.string().optional().describe("The task's question as you saw it. Any other is left unanswered"),
});

export const HUB_ROUTES: Route[] = [
  ...attest.ROUTES,
  ...workflow.ROUTES,
  ...needs.ROUTES,
  ...history.ROUTES,
  ...control.ROUTES,
  ...signIn.ROUTES,
  {
    method: 'post',
    path: '/api/messages',
    summary: 'Send a message',
    query: waiting,
    body: schemas.routedMessage,
    response: receipt,
    run: (call, { body, query }) => sending.route(call, { message: body, wait: query.wait }),
  },
  {
    method: 'post',
    path: '/api/envelopes',
    summary: 'Send a typed envelope',
    query: waiting,
    body: schemas.envelope,
    response: receipt,
    run: (call, { body, query }) => sending.publish(call, { envelope: body, wait: query.wait }),
  },
  {
    method: 'get',
    path: '/api/tasks',
    summary: 'List tasks, newest first',
    query: schemas.taskQuery,
    response: taskPage,
    run: (call, { query }) => tasks.tasks(call, query),
  },
  {
    method: 'get',
    path: '/api/tasks/:id',
    summary: 'Get a task',
    query: waiting,
    response: task,
    run: (call, { path, query }) => tasks.task(call, { ...query, ...path }),
  },
  {
    method: 'get',
    path: '/api/tasks/:id/artifacts',
    summary: "Get a task's artifacts",
    response: z.object({ artifacts: z.array(schemas.artifact) }),
    run: async (call, { path }) => ({ artifacts: await tasks.artifacts(call, path) }),
  },
  {
    method: 'post',
    path: '/api/tasks/:id/cancel',
    summary: 'Cancel a task',
    response: task,
    run: (call, { path }) => tasks.cancel(call, path),
  },
  {
    method: 'post',
    path: '/api/tasks/:id/reply',
    summary: "Answer a message to the person, or an agent's question",
    body: replyBody,
    response: task,
    run: (call, { path, body }) => tasks.reply(call, { ...schemas.check(replyBody, body), ...path }),
  },
  {
    method: 'post',
    path: '/api/threads/:thread/resume',
    summary: 'Let a halted thread go on',
    response: z.object({ tasks: z.array(task) }),
    run: async (call, { path }) => ({ tasks: await tasks.resume(call, path) }),
  },
  {
    method: 'delete',
    path: '/api/threads/:thread',
    summary: 'Cancel what is open in a thread, and delete all of it from the disk',
    response: z.object({ threadId: z.string(), tasks: z.int() }),
    run: (call, { path }) => tasks.forget(call, path),
  },
  {
    method: 'get',
    path: '/api/dead-letters',
    summary: 'List dead letters',
    query: schemas.paging,
    response: taskPage,
    run: (call, { query }) => tasks.deadLetters(call, query),
  },
  {
    method: 'post',
    path: '/api/dead-letters/:id/retry',
    summary: 'Queue a dead letter again',
    response: task,
    run: (call, { path }) => tasks.retryDead(call, path),
  },
  {
    method: 'delete',
    path: '/api/dead-letters/:id',
    summary: 'Give one dead letter up',
    response: task,
    run: (call, { path }) => tasks.discardDead(call, path),
  },
  {
    method: 'delete',
    path: '/api/dead-letters',
    summary: 'Purge the dead letters',
    response: z.object({ purged: z.int() }),
    run: (call) => tasks.purgeDead(call, {}),
  },
  {
    method: 'get',
    path: '/api/agents',
    summary: 'List agents',
    query: schemas.agentQuery,
    response: z.object({ agents: z.array(agent), next }),
    run: (call, { query }) => agents.agents(call, query),
  },
  {
    method: 'get',
    path: '/api/agents/:agent',
    summary: 'Get an agent',
    response: agent,
    run: (call, { path }) => agents.agent(call, path),
  },
  {
    method: 'delete',
    path: '/api/agents/:agent',
    summary: 'Stop an agent and forget it',
    response: agent,
    run: (call, { path }) => agents.remove(call, path),
  },
  {
    method: 'get',
    path: '/api/agents/:agent/screen',
    summary: "Read an agent's screen",
    response: z.object({ screen: z.string() }),
    run: (call, { path }) => agents.screen(call, path),
  },
  {
    method: 'post',
    path: '/api/agents/:agent/approve',
    summary: 'Allow what its permission prompt asks',
    body: answerBody,
    response: agent,
    run: (call, { path, body }) => agents.answer(call, { ...schemas.check(answerBody, body), ...path, allow: true }),
  },
  {
    method: 'post',
    path: '/api/agents/:agent/deny',
    summary: 'Refuse what its permission prompt asks',
    body: answerBody,
    response: agent,
    run: (call, { path, body }) => agents.answer(call, { ...schemas.check(answerBody, body), ...path, allow: false }),
  },
  {
    method: 'post',
    path: '/api/agents/:agent/answer',
    summary: 'Answer the question that its program asks',
    body: schemas.questionAnswer,
    response: agent,
    run: (call, { path, body }) =>
      agents.answerQuestion(call, { ...schemas.check(schemas.questionAnswer, body), ...path }),
  },
  {
    method: 'post',
    path: '/api/agents/:agent/stop',
    summary: 'Stop an agent',
    response: agent,
    run: (call, { path }) => agents.stop(call, path),
  },
];

const part = z.union(
  [z.object({ text: z.string() }), z.object({ data: z.record(z.string(), z.unknown()) })],
  'expected a text or data part',
);
const prioritySend = z.object({
  message: z.union(
    [z.string(), z.object({ parts: z.array(part) })],
    'expected text, or an A2A message with text or data parts',
  ),
  priority: optional(schemas.priority),
});

/** Served at an agent's own port, and under /agents/<name> on the hub. */
export const AGENT_ROUTES: Route[] = [
  {
    method: 'post',
    path: '/tasks/send-priority',
    summary: 'Send this agent a message',
    query: waiting.extend({ priority: optional(schemas.priority) }),
    body: prioritySend,
    response: z.object({ task_id: z.string(), task }),
    async run(call, { path, query, body }) {
      const { id: target } = call.hub.registry.find(path.agent ?? '', call.sender);
      const { message, priority = query.priority } = schemas.check(prioritySend, body);
      const content =
        typeof message === 'string'
          ? message
          : message.parts.map((one) => ('text' in one ? one.text : JSON.stringify(one.data))).join('\n');
      const sent = await sending.route(call, {
        message: { target, content, metadata: { priority } },
        wait: query.wait,
      });
      return { task_id: sent.tasks[0]?.id, task: sent.tasks[0] };
    },
  },
  {
    method: 'get',
    path: '/tasks/:id',
    summary: "Get one of this agent's tasks",
    query: waiting,
    response: task,
    run(call, { path, query }) {
      const agent = call.hub.registry.find(path.agent ?? '', call.sender);
      if (call.hub.lifecycle.get(path.id ?? '', call.sender).agentKey !== agent.key) {
        throw new SynapseError('NOT_FOUND', `${agent.name} has no task "${path.id}".`);
      }
      return tasks.task(call, { ...query, id: path.id });
    },
  },
];
