import { TaskNotCancelableError, TaskNotFoundError, UnsupportedOperationError } from '@a2a-js/sdk/errors';
import type * as z from 'zod';
import { operation } from '../api/define.js';
import { taskOperations } from '../api/operations/tasks.js';
import { taskFor } from '../hub/state/visibility.js';
import { hasCode, messageOf, SynapseError } from '../model/errors.js';
import { isFinished, type TaskState } from '../model/task.js';
import { listByStatus } from '../store/task-status.js';
import { findTask } from './addressee.js';
import type { A2aCall } from './call.js';
import { type A2aTask, type Method, type MethodResult, plainState } from './protocol.js';
import { listRequest, newWebhookRequest, sendRequest, taskRequest, webhookRequest } from './requests.js';
import { type Snapshot, send } from './send.js';
import { directReply, viewTask } from './task-view.js';

export type MethodOutcome = MethodResult | { stream: AsyncGenerator<MethodResult> };
type Run = (call: A2aCall, params: unknown) => Promise<MethodOutcome>;

const needsCaller = (state: TaskState): boolean => isFinished(state) || state === 'input-required';

export const METHODS: Record<Method, Run> = {
  SendMessage: method(sendRequest, 'send', async (call, request) => {
    const { hub, sender, updates, signal } = call;
    const { returnImmediately, historyLength } = request.configuration;
    const { task, cursor } = await send(call, request);
    if (returnImmediately) return { event: { task } };
    // An update may be stale by now: a permission prompt can be reworded just as it is answered.
    for await (const { update, cursor: now } of updates.follow(sender, task.id, cursor, signal))
      if ('statusUpdate' in update && needsCaller(now.state) && needsCaller(hub.lifecycle.get(task.id).state)) break;
    return hub.store.read(() => {
      const record = hub.lifecycle.get(task.id);
      const direct = record.state === 'completed' && record.noteBytes === 0 && directReply(taskFor(sender, record));
      return { event: direct ? { message: direct } : { task: viewTask(hub, sender, record, { historyLength }) } };
    });
  }),

  SendStreamingMessage: method(sendRequest, 'send', async (call, request) => ({
    stream: streamOf(call, await send(call, request), needsCaller),
  })),

  SubscribeToTask: method(taskRequest, 'read', (call, { id }) =>
    call.hub.store.read(() => {
      const record = findTask(call, id);
      if (isFinished(record.state))
        throw new UnsupportedOperationError(`Task ${id} has ended as ${record.state}, so there is nothing to follow.`);
      const snapshot = { task: viewTask(call.hub, call.sender, record), cursor: call.updates.now(record) };
      return { stream: streamOf(call, snapshot, isFinished) };
    }),
  ),

  GetTask: method(taskRequest, 'read', async (call, { id, historyLength }) => ({
    task: await readTask(call, id, historyLength),
  })),

  ListTasks: method(listRequest, 'read', ({ hub, sender, to }, query) =>
    hub.store.read(() => {
      const { status, pageSize, historyLength, includeArtifacts: artifacts } = query;
      const { tasks, total, next } = listByStatus(hub.store, {
        agentKeys: to.agents.map(({ key }) => key),
        tokenAuthority: sender.token && sender.authority,
        thread: query.contextId,
        state: status && status !== 'TASK_STATE_UNSPECIFIED' ? plainState(status) : undefined,
        since: query.statusTimestampAfter,
        before: query.pageToken,
        limit: pageSize,
      });
      const views = tasks.map((task) => viewTask(hub, sender, task, { historyLength, artifacts }));
      return { list: { tasks: views, nextPageToken: next?.join('-') ?? '', pageSize, totalSize: total } };
    }),
  ),

  CancelTask: method(taskRequest, 'send', async (call, { id }) => {
    findTask(call, id);
    await taskOperations.cancel(call, { id }).catch((error) => {
      throw hasCode(error, 'CONFLICT') ? new TaskNotCancelableError(messageOf(error)) : error;
    });
    return { task: await readTask(call, id) };
  }),

  CreateTaskPushNotificationConfig: method(newWebhookRequest, 'read', async (call, { taskId, ...wanted }) => {
    const task = findTask(call, taskId);
    call.webhooks.checkUrl(wanted.url);
    return { webhook: await call.hub.store.write(() => call.webhooks.set(call, task, wanted)) };
  }),

  // 0.3 may leave the id out.
  GetTaskPushNotificationConfig: method(webhookRequest, 'read', (call, { taskId, id }) =>
    call.hub.store.read(() => {
      const webhook = call.webhooks.of(call.sender, findTask(call, taskId)).find((one) => one.id === (id ?? one.id));
      if (!webhook) throw new TaskNotFoundError(`Task ${taskId} has no such push notification config.`);
      return { webhook };
    }),
  ),

  ListTaskPushNotificationConfigs: method(webhookRequest, 'read', (call, { taskId }) =>
    call.hub.store.read(() => ({ webhooks: call.webhooks.of(call.sender, findTask(call, taskId)) })),
  ),

  DeleteTaskPushNotificationConfig: method(webhookRequest, 'read', async (call, { taskId, id }) => {
    if (id === undefined) throw new SynapseError('INVALID_INPUT', 'Give the id of the push notification config.');
    const task = findTask(call, taskId);
    await call.hub.store.write(() => call.webhooks.remove(call.sender, task, id));
    return { nothing: true };
  }),

  GetExtendedAgentCard: () => Promise.reject(new UnsupportedOperationError('The public card is the only one.')),
};

function method<Input>(
  schema: z.ZodType<Input>,
  right: 'send' | 'read',
  run: (call: A2aCall, input: Input) => Promise<MethodOutcome>,
): Run {
  return operation({ input: schema, access: right }, run);
}

function readTask(call: A2aCall, id: string, historyLength?: number): Promise<A2aTask> {
  return call.hub.store.read(() => viewTask(call.hub, call.sender, findTask(call, id), { historyLength }));
}

async function* streamOf(
  { updates, sender, signal }: A2aCall,
  { task, cursor }: Snapshot,
  endsAt: (state: TaskState) => boolean,
): AsyncGenerator<MethodResult> {
  yield { event: { task } };
  for await (const { update, cursor: now } of updates.follow(sender, task.id, cursor, signal)) {
    const final = 'statusUpdate' in update && endsAt(now.state);
    yield { event: update, final };
    if (final) return;
  }
}
