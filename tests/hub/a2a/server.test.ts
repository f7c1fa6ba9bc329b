import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { all, CLIENTS, caller, hubUrl, message, officialClient, ownersToken } from '../../support/a2a.js';
import { HubWorld } from '../../support/hub-world.js';
import { agentOf, gate } from '../../support/programs.js';

const world = new HubWorld();
let token: string;
let hub: string;
let echo;
let a2a: ReturnType<typeof caller>;

async function play({ content }, { artifact, askSender, signal }) {
  if (content === 'ask') return `Hello, ${await askSender('Who are you?')}`;
  if (content === 'hang') return once(signal, 'abort');
  if (content === 'fail') throw Object.assign(new Error('the disk is full'), { code: 'DISK_FULL' });
  if (content === 'decline') throw Object.assign(new Error('not today'), { code: 'REJECTED' });
  if (content === 'data') return { n: 1 };
  if (content === 'direct') return { role: 'ROLE_AGENT', parts: [{ text: 'Hi.' }] };
  if (content === 'file')
    return artifact({ id: 'f', parts: [{ raw: 'aGk=', filename: 'hi.txt', mediaType: 'text/plain' }] });
  if (content !== 'chunks') return `got ${content}`;
  artifact({ id: 'a', parts: [{ text: 'one ' }] });
  artifact({ id: 'a', parts: [{ text: 'two' }], append: true, last: true });
}

const serve = (name: string, options: object = {}, handler = play) =>
  agentOf(world, name, handler, { concurrency: 50, ...options });
const tokenFor = async (name: string, ...flags: string[]) =>
  (await world.json(['token', 'create', name, ...flags])).token;
const later = { returnImmediately: true };

beforeAll(async () => {
  echo = await serve('echo', { capabilities: ['review'] });
  [token, hub] = [await ownersToken(world), await hubUrl(world)];
  a2a = caller(echo.url, token);
});
afterAll(() => world.close());

describe.each(CLIENTS)('the official client, %s', (kind) => {
  test('sends, gets, streams, answers a question, subscribes and cancels', async () => {
    const client = await officialClient(kind, `${hub}/agents/echo`, token);
    const sent = await client.send('ping');
    expect(sent).toMatchObject({ state: 'completed', text: 'got ping' });
    expect(await client.get(sent.id)).toEqual(sent);

    const events = await all(client.stream('chunks'));
    expect(events.map(({ state, text }) => state ?? text)).toEqual([
      'submitted',
      'working',
      'one ',
      'two',
      'completed',
    ]);

    const asking = (await all(client.stream('ask'))).at(-1);
    expect(asking.state).toBe('input-required');
    expect(await client.send('Ada', asking.id)).toEqual({ id: asking.id, state: 'completed', text: 'Hello, Ada' });

    const { id } = await client.send('ask');
    const following = client.subscribe(id);
    expect((await following.next()).value.state).toBe('input-required');
    expect((await client.cancel(id)).state).toBe('canceled');
    expect((await all(following)).map(({ state }) => state)).toEqual(['canceled']);
    await expect(client.get('nothing')).rejects.toThrow(/no task|not found/i);
  });
});

describe('cards', () => {
  const cardAt = (url: string, headers = {}) => caller(url).http('/.well-known/agent-card.json', { headers });

  test('need no token, follow the version asked for, and tell nothing about the machine', async () => {
    const response = await cardAt(echo.url, { 'a2a-version': '1.0' });
    const card = await response.json();
    expect(card).toMatchObject({
      name: 'echo',
      skills: [{ id: 'review' }],
      securityRequirements: [{ schemes: { bearer: {} } }],
    });
    expect(card.supportedInterfaces[0]).toEqual({
      url: `${echo.url}/a2a`,
      protocolBinding: 'JSONRPC',
      protocolVersion: '1.0',
    });
    expect(card.url).toBeUndefined();
    const old = await (await cardAt(`${hub}/agents/echo`)).json();
    expect(old).toMatchObject({ url: `${hub}/agents/echo/a2a`, protocolVersion: '0.3.0', security: [{ bearer: [] }] });
    expect(JSON.stringify([card, old])).not.toMatch(new RegExp(`${process.cwd()}|${world.dir}|pid`));
    expect(
      (await cardAt(echo.url, { 'a2a-version': '1.0', 'if-none-match': response.headers.get('etag') })).status,
    ).toBe(304);
  });

  test('of an unknown name suggest no other', async () => {
    const response = await cardAt(`${hub}/agents/ech`);
    expect(response.status).toBe(404);
    expect(await response.text()).not.toContain('echo');
  });

  test('a group has one; one member answers, and keeps the context', async () => {
    await serve('left', { groups: ['査読'], capabilities: ['a'] });
    await serve('right', { groups: ['査読'], capabilities: ['b'] });
    const url = `${hub}/agents/${encodeURIComponent('査読')}`;
    const card = await (await cardAt(url)).json();
    expect([card.url, card.skills.map(({ id }) => id)]).toEqual([`${url}/a2a`, ['a', 'b']]);

    const group = caller(url, token);
    const busy = await group.send('ask');
    const other = await group.send('hi');
    const same = await group.send('hi', { contextId: busy.contextId });
    expect([busy, other, same].map(({ metadata }) => metadata.agent)).toEqual(['left', 'right', 'left']);
    expect((await group.result('ListTasks')).totalSize).toBe(3);
  });
});

describe('tasks', () => {
  test('are tasks of the hub, and a context is a thread', async () => {
    const first = await a2a.send('one');
    const second = await a2a.send('two', { contextId: first.contextId });
    const { tasks } = await (await world.hub()).history({ thread: first.contextId });
    expect(tasks.map(({ id, reply }) => [id, reply])).toEqual([
      [second.id, 'got two'],
      [first.id, 'got one'],
    ]);
  });

  test('carry the typed error, a result, or a direct message', async () => {
    const failed = await a2a.send('fail');
    expect(failed.status).toMatchObject({
      state: 'TASK_STATE_FAILED',
      message: { parts: [{ text: 'DISK_FULL: the disk is full' }] },
    });
    expect(failed.metadata.error.code).toBe('DISK_FULL');
    expect((await a2a.send('decline')).status.state).toBe('TASK_STATE_REJECTED');
    expect((await a2a.send('data')).artifacts[0].parts).toEqual([{ data: { n: 1 } }]);
    expect(await a2a.result('SendMessage', { message: message('direct') })).toMatchObject({
      message: { role: 'ROLE_AGENT', parts: [{ text: 'Hi.' }] },
    });
  });

  test('keep their questions and answers as history', async () => {
    const { id, status } = await a2a.send('ask', { messageId: 'm1' });
    const { history } = await a2a.send('Ada', { messageId: 'm2', taskId: id });
    expect(history.map(({ messageId, parts }) => [messageId, parts[0].text])).toEqual([
      ['m1', 'ask'],
      [status.message.messageId, 'Who are you?'],
      ['m2', 'Ada'],
    ]);
    expect((await a2a.result('GetTask', { id, history_length: 1 })).history).toEqual(history.slice(-1));
    expect(await a2a.result('GetTask', { id, historyLength: 0 })).not.toHaveProperty('history');
  });

  test('are listed by their latest change, in pages', async () => {
    const own = caller((await serve('listed')).url, token);
    const first = await own.send('ask');
    const rest = [await own.send('b'), await own.send('fail')];
    const answered = await own.send('Ada', { taskId: first.id });
    const page = await own.result('ListTasks', { pageSize: 2 });
    const last = await own.result('ListTasks', { pageSize: 2, pageToken: page.nextPageToken });
    expect([...page.tasks, ...last.tasks].map(({ id }) => id)).toEqual([first.id, rest[1].id, rest[0].id]);
    expect([page.totalSize, last.nextPageToken, page.tasks[0].artifacts]).toEqual([3, '', undefined]);

    const ids = async (query: string) =>
      (await (await own.http(`/a2a/rest/tasks?${query}`)).json()).tasks.map(({ id }) => id);
    expect(await ids('status=TASK_STATE_FAILED')).toEqual([rest[1].id]);
    expect(await ids(`contextId=${rest[0].contextId}&includeArtifacts=true`)).toEqual([rest[0].id]);
    expect(await ids(`statusTimestampAfter=${answered.status.timestamp}`)).toEqual([first.id]);
  });

  test('show all subscribers the same events, and outlive a caller that leaves', async () => {
    const { open, opened } = gate();
    const agent = await serve('slow', {}, async (_, { artifact }) => {
      await opened;
      for (let n = 0; n < 600; n++) artifact({ id: 'a', parts: [{ text: `${n}` }], append: true });
      return 'done';
    });
    const slow = caller(agent.url, token);
    const leaving = await slow.request('SendStreamingMessage', { message: message('go') });
    await leaving.body.cancel();
    const { id } = await world.until(() => agent[0]);
    await world.task(id, { state: 'working' });
    const streams = [await slow.stream('SubscribeToTask', { id }), await slow.stream('SubscribeToTask', { id })];
    open();
    const [one, two] = await Promise.all(streams.map(({ events }) => events));
    expect(one).toEqual(two);
    expect(one.slice(1, -1).map((event) => event.artifactUpdate.artifact.parts[0].text)).toEqual([
      ...Array.from({ length: 600 }, (_, n) => `${n}`),
      'done',
    ]);
  });

  test('mark the last event of a 0.3 stream as final, also at a question', async () => {
    const ask = { messageId: 'm', role: 'user', parts: [{ kind: 'text', text: 'ask' }] };
    const events = await (await a2a.stream('message/stream', { message: ask })).events;
    expect(events.map(({ kind, final }) => [kind, final])).toEqual([
      ['task', undefined],
      ['status-update', false],
      ['status-update', true],
    ]);
  });
});

describe('parts', () => {
  test.each(CLIENTS.slice(2))('files travel both ways for %s', async (kind) => {
    const { client, options } = await officialClient(kind, echo.url, token);
    const send = (...parts) =>
      client.sendMessage({ message: { kind: 'message', messageId: 'm', role: 'user', parts } }, options);
    await send({ kind: 'file', file: { bytes: 'aGk=' } }, { kind: 'data', data: { a: 1 } });
    expect(readFileSync(echo.at(-1).payload.parts[0].path, 'utf8')).toBe('hi');
    expect(echo.at(-1).payload.parts[1]).toEqual({ data: { a: 1 } });
    expect((await send({ kind: 'text', text: 'file' })).artifacts[0].parts[0].file).toMatchObject({
      bytes: 'aGk=',
      mimeType: 'text/plain',
    });
  });

  test('a message that is refused leaves no file', async () => {
    const files = () => (existsSync(join(world.home, 'files')) ? readdirSync(join(world.home, 'files')) : []);
    const before = files();
    const huge = await a2a.request('SendMessage', {
      message: message('', { parts: [{ raw: Buffer.alloc(4.2 * 2 ** 20).toString('base64') }] }),
    });
    expect([huge.status, (await huge.json()).error.data[0].reason]).toEqual([413, 'TOO_LARGE']);
    const holder = caller(echo.url, await tokenFor('filer', '--agent', 'echo'));
    const { contextId } = await a2a.send('mine');
    expect(
      (await holder.rpc('SendMessage', { message: message('', { parts: [{ raw: 'aGk=' }], contextId }) })).error.code,
    ).toBe(-32602);
    expect(files()).toEqual(before);
  });
});

describe('errors', () => {
  const call = (method: string, params: unknown) => ({ jsonrpc: '2.0', id: 1, method, params });
  const sending = (more: object) => call('SendMessage', { message: message('hi', more) });
  const deep = JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`);

  test.each([
    ['no JSON', '{', -32700],
    ['no jsonrpc', { id: 1, method: 'GetTask', params: { id: 'x' } }, -32600],
    ['an object as id', { ...call('GetTask', { id: 'x' }), id: {} }, -32600],
    ['a batch', [call('GetTask', { id: 'x' })], -32600],
    ['an unknown method', call('constructor', {}), -32601],
    ['params of the wrong type', call('SendMessage', 'hi'), -32602],
    ['params of the wrong type, 0.3', call('message/send', []), -32602],
    ['an object as text', sending({ parts: [{ text: {} }] }), -32602],
    ['a part with two contents', sending({ parts: [{ text: 'a', data: 1 }] }), -32602],
    ['bytes that are no base64', sending({ parts: [{ raw: '%%' }] }), -32602],
    ['no parts', sending({ parts: [] }), -32602],
    ['only blanks', sending({ parts: [{ text: ' ' }] }), -32602],
    ['no messageId', sending({ messageId: undefined }), -32602],
    ["the agent's role", sending({ role: 'ROLE_AGENT' }), -32602],
    ['data nested too deeply', sending({ parts: [{ data: deep }] }), -32602],
    ['megabytes of brackets', '['.repeat(4_000_000), -32602],
    ['a page of 101', call('ListTasks', { pageSize: 101 }), -32602],
    ['an unknown task', sending({ taskId: 'nothing' }), -32001],
    ['the extended card', call('GetExtendedAgentCard', {}), -32004],
  ])('%s', async (_, body, code) => {
    const before = echo.length;
    expect((await (await a2a.post(body)).json()).error.code).toBe(code);
    expect(echo.length).toBe(before);
  });

  test('about the state of a task', async () => {
    const [done, asking, hanging] = [await a2a.send('hi'), await a2a.send('ask'), await a2a.send('hang', {}, later)];
    const codeOf = async (method: string, params: object) => (await a2a.rpc(method, params)).error.code;
    expect(await codeOf('CancelTask', { id: done.id })).toBe(-32002);
    expect(await codeOf('SubscribeToTask', { id: done.id })).toBe(-32004);
    expect(await codeOf('SendMessage', { message: message('x', { taskId: done.id }) })).toBe(-32004);
    expect(await codeOf('SendMessage', { message: message('x', { taskId: hanging.id }) })).toBe(-32004);
    expect(await codeOf('SendMessage', { message: message('x', { taskId: asking.id, contextId: 'other' }) })).toBe(
      -32602,
    );
  });

  test('of the version, the media type and REST', async () => {
    const body = call('GetTask', { id: 'x' });
    const codeWith = async (headers: object) => (await (await a2a.post(body, headers)).json()).error.code;
    expect(await codeWith({ 'a2a-version': '2.0' })).toBe(-32009);
    expect(await codeWith({ 'a2a-version': '1.0.1' })).toBe(-32001);
    expect(await codeWith({ 'content-type': 'text/plain' })).toBe(-32005);
    expect(await (await a2a.http('/a2a/rest/tasks/x')).json()).toMatchObject({
      error: { code: 404, status: 'NOT_FOUND', details: [{ reason: 'TASK_NOT_FOUND' }] },
    });
  });
});

describe('access', () => {
  test('no token, a foreign Origin and a foreign Host are refused, and nothing is delivered', async () => {
    const before = echo.length;
    const body = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message: message('hi') } };
    const anonymous = await caller(echo.url).post(body);
    expect([anonymous.status, anonymous.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
    expect((await caller(echo.url).http('/a2a/rest/tasks')).status).toBe(401);
    expect((await a2a.post(body, { origin: 'http://other.test' })).status).toBe(403);
    const headers = { host: 'other.test', authorization: `Bearer ${token}` };
    const [response] = await once(
      request(`${echo.url}/a2a`, { method: 'POST', headers }).end(JSON.stringify(body)),
      'response',
    );
    expect(response.resume().statusCode).toBe(403);
    expect(echo.length).toBe(before);
  });

  test("a token's holder has only its own tasks, agents and rights", async () => {
    const secret = await tokenFor('guest', '--agent', 'echo');
    const guest = caller(echo.url, secret);
    const [mine, theirs] = [await guest.send('ask'), await a2a.send('ask')];
    expect((await guest.result('ListTasks')).tasks.map(({ id }) => id)).toEqual([mine.id]);
    for (const method of ['GetTask', 'CancelTask', 'SubscribeToTask'])
      expect((await guest.rpc(method, { id: theirs.id })).error.code).toBe(-32001);
    expect((await guest.rpc('SendMessage', { message: message('x', { taskId: theirs.id }) })).error.code).toBe(-32001);
    expect((await caller((await serve('private')).url, secret).request('ListTasks', {})).status).toBe(404);
    const reader = caller(echo.url, await tokenFor('reader', '--agent', 'echo', '--scope', 'read'));
    expect((await reader.request('SendMessage', { message: message('hi') })).status).toBe(403);

    const { events } = await guest.stream('SubscribeToTask', { id: mine.id });
    await world.run(['token', 'revoke', 'guest']);
    await (await world.hub()).reply(mine.id, 'Ada');
    expect((await events).slice(1)).toMatchObject([{ error: { data: [{ reason: 'UNAUTHORIZED' }] } }]);
  });
});
