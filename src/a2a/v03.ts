// A2A 0.3, which has one spelling for JSON-RPC and another, that of its proto file, for REST.
// The SDK's compat layer does not mark a stream that ends at a question as `final`, does not wait when a configuration
// leaves `blocking` out, and answers a file part without a file with an internal error.
import * as z from 'zod';
import type { Part } from '../model/artifact.js';
import { check } from '../protocol/fields.js';
import {
  type A2aArtifact,
  type A2aMessage,
  type A2aTask,
  type Dialect,
  type Event,
  type Method,
  plainState,
  type Status,
  type Webhook,
} from './protocol.js';
import { fields, partsOf } from './requests.js';

/** All that the two spellings differ in, when they are written. */
interface Spelling {
  kind(name: string): object;
  state(name: string): string;
  body(role: A2aMessage['role'], parts: object[]): object;
  part(part: Part): object;
}

const any = z.unknown().optional();
const about = { messageId: any, contextId: any, taskId: any, metadata: any };

const webhook = fields({
  id: any,
  url: any,
  token: any,
  authentication: fields({ schemes: z.array(z.string()).min(1), credentials: any })
    .transform(({ schemes, credentials }) => ({ scheme: schemes[0], credentials }))
    .optional(),
});

const jsonPart = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('text'), text: z.string(), metadata: any }),
  z.object({ kind: z.literal('data'), data: z.record(z.string(), z.unknown()), metadata: any }),
  z
    .object({
      kind: z.literal('file'),
      file: fields({ bytes: any, uri: any, name: any, mimeType: any }),
      metadata: any,
    })
    .transform(({ file, metadata }) => ({
      raw: file.bytes,
      url: file.uri,
      filename: file.name,
      mediaType: file.mimeType,
      metadata,
    })),
]);

const jsonSend = fields({
  message: fields({ ...about, role: z.literal('user').transform(() => 'ROLE_USER'), parts: partsOf<object>(jsonPart) }),
  configuration: fields({
    blocking: z.boolean().default(true),
    historyLength: any,
    pushNotificationConfig: webhook.optional(),
  })
    .transform(({ blocking, historyLength, pushNotificationConfig }) => ({
      returnImmediately: !blocking,
      historyLength,
      taskPushNotificationConfig: pushNotificationConfig,
    }))
    .optional(),
});

const protoPart = fields({
  text: any,
  data: fields({ data: any }).optional(),
  file: fields({ fileWithBytes: any, fileWithUri: any, mimeType: any }).optional(),
}).transform(({ text, data, file }) => ({
  text,
  data: data?.data,
  raw: file?.fileWithBytes,
  url: file?.fileWithUri,
  mediaType: file?.mimeType,
}));

const protoSend = fields({
  message: fields({ ...about, role: any, content: partsOf(protoPart) }).transform(({ content, ...rest }) => ({
    ...rest,
    parts: content,
  })),
  // ProtoJSON leaves out a `blocking` that is false.
  configuration: fields({
    blocking: z.boolean().default(false),
    historyLength: any,
    pushNotification: webhook.optional(),
  })
    .transform(({ blocking, historyLength, pushNotification }) => ({
      returnImmediately: !blocking,
      historyLength: historyLength || undefined,
      taskPushNotificationConfig: pushNotification,
    }))
    .optional(),
});

const newWebhook = fields({ taskId: any, pushNotificationConfig: webhook }).transform(
  ({ taskId, pushNotificationConfig }) => ({ ...pushNotificationConfig, taskId }),
);
const oneWebhook = fields({ id: z.string(), pushNotificationConfigId: any }).transform(
  ({ id, pushNotificationConfigId }) => ({ taskId: id, id: pushNotificationConfigId }),
);

function reader(schemas: Partial<Record<Method, z.ZodType>>): Dialect['read'] {
  return (method, params) => check(schemas[method] ?? any, params);
}

function writers({ kind, state, body, part }: Spelling): {
  task(task: A2aTask): object;
  event(event: Event, final: boolean): [name: string, value: object];
} {
  const message = ({ role, parts, ...rest }: A2aMessage): object => ({
    ...kind('message'),
    ...rest,
    ...body(role, parts.map(part)),
  });
  const artifact = (one: A2aArtifact): object => ({ ...one, parts: one.parts.map(part) });
  const status = (one: Status): object => ({
    ...one,
    state: state(one.state),
    message: one.message && message(one.message),
  });
  const task = (one: A2aTask): object => ({
    ...kind('task'),
    ...one,
    status: status(one.status),
    artifacts: one.artifacts?.map(artifact),
    history: one.history?.map(message),
  });
  return {
    task,
    event(event, final) {
      if ('task' in event) return ['task', task(event.task)];
      if ('message' in event) return ['message', message(event.message)];
      if ('statusUpdate' in event) {
        const update = event.statusUpdate;
        return ['statusUpdate', { ...kind('status-update'), ...update, status: status(update.status), final }];
      }
      const update = event.artifactUpdate;
      return ['artifactUpdate', { ...kind('artifact-update'), ...update, artifact: artifact(update.artifact) }];
    },
  };
}

/** The data of a part must be an object in 0.3. */
function asObject(data: unknown): object {
  return typeof data === 'object' && data !== null && !Array.isArray(data) ? data : { value: data };
}

function writeWebhook({ id, url, token, authentication: auth }: Webhook): object {
  return { id, url, token, authentication: auth && { schemes: [auth.scheme], credentials: auth.credentials } };
}

const json = writers({
  kind: (kind) => ({ kind }),
  state: plainState,
  body: (role, parts) => ({ role: role === 'ROLE_USER' ? 'user' : 'agent', parts }),
  part(part) {
    if ('text' in part) return { kind: 'text', text: part.text };
    if ('data' in part) return { kind: 'data', data: asObject(part.data) };
    const content = 'raw' in part ? { bytes: part.raw } : { uri: part.url };
    return { kind: 'file', file: { ...content, name: part.filename, mimeType: part.mediaType } };
  },
});

const proto = writers({
  kind: () => ({}),
  state: (name) => name.replace('CANCELED', 'CANCELLED'),
  body: (role, content) => ({ role, content }),
  part(part) {
    if ('text' in part) return { text: part.text };
    if ('data' in part) return { data: { data: asObject(part.data) } };
    const content = 'raw' in part ? { fileWithBytes: part.raw } : { fileWithUri: part.url };
    return { file: { ...content, mimeType: part.mediaType } };
  },
});

export const V03_JSON: Dialect = {
  version: '0.3',
  read: reader({
    SendMessage: jsonSend,
    SendStreamingMessage: jsonSend,
    CreateTaskPushNotificationConfig: newWebhook,
    GetTaskPushNotificationConfig: oneWebhook,
    ListTaskPushNotificationConfigs: oneWebhook,
    DeleteTaskPushNotificationConfig: oneWebhook,
  }),
  write(answer) {
    const config = (one: Webhook): object => ({ taskId: one.taskId, pushNotificationConfig: writeWebhook(one) });
    if ('event' in answer) return json.event(answer.event, answer.final ?? false)[1];
    if ('task' in answer) return json.task(answer.task);
    if ('webhook' in answer) return config(answer.webhook);
    return 'webhooks' in answer ? answer.webhooks.map(config) : null;
  },
};

export const V03_PROTO: Dialect = {
  version: '0.3',
  read: reader({
    SendMessage: protoSend,
    SendStreamingMessage: protoSend,
    CreateTaskPushNotificationConfig: newWebhook,
  }),
  write(answer) {
    const config = (one: Webhook): object => ({
      name: `tasks/${one.taskId}/pushNotificationConfigs/${one.id}`,
      pushNotificationConfig: writeWebhook(one),
    });
    if ('event' in answer) return Object.fromEntries([proto.event(answer.event, answer.final ?? false)]);
    if ('task' in answer) return proto.task(answer.task);
    if ('list' in answer) return { ...answer.list, tasks: answer.list.tasks.map(proto.task) };
    if ('webhook' in answer) return config(answer.webhook);
    return 'webhooks' in answer ? { configs: answer.webhooks.map(config) } : {};
  },
};
