import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../../src/index.js';
import { access, call } from '../../support/http.js';
import { HubWorld } from '../../support/hub-world.js';
import { agentOf } from '../../support/programs.js';

describe('the HTTP API', () => {
  const world = new HubWorld();
  let hub;
  let echo;
  const api = (path, body, more) => call(hub.url + path, { body, headers: hub.headers, ...more });
  beforeAll(async () => {
    hub = await access(world);
    echo = await agentOf(world, 'echo', ({ content }) => `got ${content}`);
    await agentOf(world, '別の係');
  });
  afterAll(() => world.close());

  test('takes a routed message, and waits on request', async () => {
    const { status, body } = await api('/api/messages?wait=true', {
      id: 'mine',
      target: ['echo'],
      message: '日本語',
      filter: null,
      metadata: { sender: 'script', priority: 4, format: 'markdown' },
      options: { trackDelivery: true, timeout: 60_000 },
    });
    const task = { messageId: 'mine', from: 'script', priority: 'high', format: 'markdown', reply: 'got 日本語' };
    expect([status, body]).toMatchObject([200, { id: 'mine', tasks: [task] }]);
    expect((await api(`/api/tasks/${body.tasks[0].id}`)).body).toEqual(body.tasks[0]);
    expect((await api('/api/tasks?agent=echo&limit=1')).body.tasks).toEqual(body.tasks);
  });

  test('takes an envelope', async () => {
    const envelope = {
      id: 'e1',
      from: 'coordinator',
      to: 'echo',
      type: 'TASK_ASSIGNMENT',
      priority: 1,
      payload: { a: 1 },
      timestamp: '2026-01-02T03:04:05Z',
    };
    expect((await api('/api/envelopes?wait=true', envelope)).body.tasks).toMatchObject([
      { priority: 'high', reply: 'got {"a":1}' },
    ]);
  });

  test('pages the agents', async () => {
    const first = (await api('/api/agents?limit=1')).body;
    const second = (await api(`/api/agents?limit=1&cursor=${first.next}`)).body;
    expect([first, second]).toMatchObject([
      { agents: [{ name: 'echo' }] },
      { agents: [{ name: '別の係' }], next: null },
    ]);
    expect((await api('/api/dead-letters')).body).toEqual({ tasks: [], next: null });
  });

  test.each([
    ['its own port', () => echo.url],
    ['the hub', () => `${hub.url}/agents/ECHO`],
  ])('reaches an agent at %s', async (_, base) => {
    const message = {
      role: 'user',
      parts: [
        { type: 'text', text: 'one' },
        { kind: 'data', data: { two: 2 } },
      ],
    };
    const sent = await call(`${base()}/tasks/send-priority?priority=3`, { body: { message }, headers: hub.headers });
    expect(sent).toMatchObject({
      status: 200,
      body: { task_id: sent.body.task.id, task: { priority: 'high', content: 'one\n{"two":2}' } },
    });
    expect((await call(`${base()}/tasks/${sent.body.task_id}?wait=true`, { headers: hub.headers })).body.state).toBe(
      'completed',
    );
    expect((await api(`/agents/${encodeURIComponent('別の係')}/tasks/${sent.body.task_id}`)).status).toBe(404);
  });

  const deep = `${'['.repeat(65)}${']'.repeat(65)}`;
  test.each([
    ['broken JSON', '/api/messages', '{"target":', 400, /not JSON/],
    ['no text', '/api/messages', { target: 'echo', content: ' ' }, 400, /content: the message is empty/],
    [
      'a wrong priority',
      '/api/messages',
      { target: 'echo', content: 'x', metadata: { priority: 9 } },
      400,
      /metadata.priority/,
    ],
    ['a wrong time', '/api/messages', { target: 'echo', content: 'x', metadata: { expiry: 'soon' } }, 400, /ISO 8601/],
    ['an unknown target', '/api/messages', { target: 'ecko', content: 'x' }, 404, /Did you mean echo/],
    ['a message over 1 MiB', '/api/messages', { target: 'echo', content: 'あ'.repeat(350_000) }, 413, /1048576 bytes/],
    ['JSON over 64 deep', '/api/envelopes', `{"to":"echo","type":"TASK_ASSIGNMENT","payload":${deep}}`, 400, /64 deep/],
    ['an unknown type', '/api/envelopes', { to: 'echo', type: 'GOSSIP' }, 400, /type: expected one of/],
    ['an unknown task', '/api/tasks/nope', undefined, 404, /no task/],
    ['an unknown route', '/api/nope', undefined, 404, /openapi/],
  ])('refuses %s', async (_, path, body, status, message) => {
    const before = echo.length;
    expect(await api(path, body)).toEqual({
      status,
      body: { error: { code: expect.any(String), message: expect.stringMatching(message) } },
    });
    expect(echo).toHaveLength(before);
  });

  test('refuses a huge body by its length, before it is sent', async () => {
    const outgoing = request(`${hub.url}/api/messages`, {
      method: 'POST',
      agent: false,
      headers: { ...hub.headers, 'content-length': 1e9 },
    });
    outgoing.on('error', () => {}).flushHeaders();
    expect((await once(outgoing, 'response'))[0].statusCode).toBe(413);
    outgoing.destroy();
  });

  test.each([
    ['no token', () => ({}), 401],
    ['a wrong token', () => ({ authorization: 'Bearer wrong' }), 401],
    ['a foreign Host', () => ({ ...hub.headers, host: 'evil.example' }), 403],
    ['a foreign Origin', () => ({ ...hub.headers, origin: 'http://evil.example' }), 403],
    ['the Origin of another local port', () => ({ ...hub.headers, origin: 'http://127.0.0.1:1' }), 403],
  ])('refuses %s at every door, and delivers nothing', async (_, headers, status) => {
    const before = (await api('/api/tasks')).body;
    const body = { target: 'echo', message: 'intruder' };
    for (const url of [`${hub.url}/api/messages`, `${echo.url}/tasks/send-priority`])
      expect((await call(url, { body, headers: headers() })).status).toBe(status);
    for (const path of ['/api/events', '/api/rpc']) {
      const upgrade = {
        ...headers(),
        connection: 'Upgrade',
        upgrade: 'websocket',
        'synapse-hello': 'protocol=1&version=0',
      };
      expect((await call(hub.url + path, { headers: upgrade })).status).toBe(status);
    }
    expect((await api('/api/tasks')).body).toEqual(before);
  });

  test('needs no token for liveness or on the Unix socket, and a 401 names the ways in', async () => {
    expect((await call(`${hub.url}/healthz`)).status).toBe(200);
    expect((await call('http://localhost/api/agents', { socketPath: hub.socket })).status).toBe(200);
    expect((await call(`${hub.url}/api/agents`)).body.error.message).toMatch(/synapse token.*socket.*--no-auth/);
  });

  test('serves the library at a URL, with the token only', async () => {
    await expect(connect({ url: hub.url })).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
    const remote = await connect({ url: hub.url, token: hub.token });
    await remote.serve({ name: 'remote' }, async () => (await remote.ask('echo', 'from afar')).reply);
    expect((await world.ask('remote', 'go')).reply).toBe('got from afar');
    await remote.close();
  });

  test('describes its routes in OpenAPI', async () => {
    const { paths } = (await api('/api/openapi.json')).body;
    const schemaOf = (part) => part.content['application/json'].schema;
    expect(schemaOf(paths['/api/messages'].post.requestBody).required).toEqual(['target']);
    const task = await world.ask('echo', 'hello');
    expect(Object.keys(schemaOf(paths['/api/tasks/{id}'].get.responses[200]).properties)).toEqual(Object.keys(task));
    expect(paths).toHaveProperty(['/agents/{agent}/tasks/send-priority']);
  });
});
