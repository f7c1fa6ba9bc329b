// Callers and servers for the A2A tests, all on loopback.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { SendMessageRequest, StreamResponse, Task } from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from '@a2a-js/sdk/client';
import * as v03 from 'a2a-sdk-v03/client';
import { onTestFinished } from 'vitest';

export const message = (text: string, more: object = {}) => ({
  messageId: randomUUID(),
  role: 'ROLE_USER',
  parts: [{ text }],
  ...more,
});

export async function ownersToken(world): Promise<string> {
  return (await world.run(['token'])).stdout.trim();
}

export async function hubUrl(world): Promise<string> {
  return (await world.json(['hub', 'status'])).url;
}

export async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

/** Speaks A2A by hand, to see the wire as it is. */
export function caller(url: string, token?: string) {
  const http = (path: string, { headers, ...init }: RequestInit = {}) =>
    fetch(url + path, {
      ...init,
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }), ...headers },
    });
  const post = (body: unknown, headers = {}) =>
    http('/a2a', { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body), headers });
  const request = (method: string, params: unknown) => post({ jsonrpc: '2.0', id: 1, method, params });
  const rpc = async (method: string, params?: unknown) => (await request(method, params)).json();
  const result = async (method: string, params?: unknown) => {
    const { result, error } = await rpc(method, params);
    if (error) throw new Error(`${error.code}: ${error.message}`);
    return result;
  };
  return {
    http,
    post,
    request,
    rpc,
    result,
    send: async (text: string, more?: object, configuration?: object) =>
      (await result('SendMessage', { message: message(text, more), configuration })).task,
    /** Resolves once the stream is open. `events` resolves when it has ended. */
    async stream(method: string, params: unknown) {
      const response = await request(method, params);
      const events = response
        .text()
        .then((text) =>
          [...text.matchAll(/^data: (.*)$/gm)].map(([, json]) => JSON.parse(json)).map((one) => one.result ?? one),
        );
      return { events };
    },
  };
}

export const CLIENTS = ['1.0 JSONRPC', '1.0 HTTP+JSON', '0.3 JSONRPC', '0.3 HTTP+JSON'];

/** An official client. What it returns is reduced to `{ id, state, text }`, the same for both versions. */
export async function officialClient(kind: string, url: string, token: string) {
  const [version, binding] = kind.split(' ');
  const options = { serviceParameters: { Authorization: `Bearer ${token}` } };
  const brief = ({ id, taskId, status, artifacts = [], artifact }) => ({
    id: id ?? taskId,
    state: status?.state.replace('TASK_STATE_', '').toLowerCase().replace('_', '-'),
    text: (artifact ? [artifact] : artifacts).flatMap(({ parts }) => parts.map(({ text }) => text)).join(''),
  });
  const old = version === '0.3';
  const factory = old
    ? new v03.ClientFactory({
        transports: [binding === 'JSONRPC' ? new v03.JsonRpcTransportFactory() : new v03.RestTransportFactory()],
      })
    : new ClientFactory({
        transports: [binding === 'JSONRPC' ? new JsonRpcTransportFactory() : new RestTransportFactory()],
      });
  const client = await factory.createFromUrl(`${url}/`);
  const ask = (text: string, taskId?: string) =>
    old
      ? { message: { kind: 'message', messageId: randomUUID(), role: 'user', parts: [{ kind: 'text', text }], taskId } }
      : SendMessageRequest.fromJSON({ message: message(text, { taskId }) });
  const task = (one) => brief(old ? one : Task.toJSON(one));
  async function* events(stream) {
    for await (const event of stream) yield brief(old ? event : Object.values(StreamResponse.toJSON(event))[0]);
  }
  return {
    client,
    options,
    send: async (text: string, taskId?: string) => task(await client.sendMessage(ask(text, taskId), options)),
    stream: (text: string) => events(client.sendMessageStream(ask(text), options)),
    subscribe: (id: string) => events(client.resubscribeTask({ id }, options)),
    get: async (id: string) => task(await client.getTask({ id }, options)),
    cancel: async (id: string) => task(await client.cancelTask({ id }, options)),
  };
}

/** Listens on a free loopback port until the test ends, and returns the port. */
export async function listening(server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections?.());
  return server.address().port;
}

/** A webhook that answers with the status that `answer` gives. */
export async function webhook(answer: (count: number) => number | [number, object] = () => 200) {
  const got = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await all<Buffer>(request)).toString());
    const [status, headers] = [answer(got.length)].flat();
    got.push({ body, headers: request.headers, status });
    response.writeHead(status, headers).end();
    server.emit('pushed');
  });
  const port = await listening(server);
  const until = async (wanted: (push) => unknown) => {
    while (!got.some(wanted)) await once(server, 'pushed');
    return got;
  };
  return { port, url: `http://127.0.0.1:${port}/hook`, got, until };
}
