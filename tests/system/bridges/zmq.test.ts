import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Dealer } from 'zeromq';
import { agentOf, contents } from '../../support/programs.js';
import { newWorld, ROOT } from '../../support/world.js';
import { Mailroom, question } from './support.js';

async function setUp() {
  const world = newWorld();
  const room = new Mailroom(world);
  const bridge = await room.open(['--zmq', 'tcp://127.0.0.1:*']);
  const token = readFileSync(join(world.home, 'zmq-token'), 'utf8').trim();

  function dealer() {
    const socket = new Dealer({ linger: 0 });
    socket.connect(bridge.endpoint);
    world.onClose(() => socket.close());
    const send = (type: string, fields: object = {}) => socket.send(JSON.stringify({ type, token, ...fields }));
    async function next() {
      for (;;) {
        const frame = JSON.parse(String((await socket.receive()).at(-1)));
        if (frame.type !== 'HEARTBEAT') return frame;
      }
    }
    const call = (type: string, fields?: object) => send(type, fields).then(next);
    return { socket, send, next, call };
  }

  async function worker(name: string, fields: object = {}) {
    const one = dealer();
    const frame = await one.call('REGISTER', { name, groups: ['team'], silence_ms: 600_000, ...fields });
    expect(frame).toMatchObject({ type: 'REGISTERED', name });
    return one;
  }

  function python(name: string) {
    const script = join(ROOT, 'examples/zmq/worker.py');
    const child = spawn('python3', [script, bridge.endpoint, name, 'team'], { env: world.environment() });
    world.onClose(() => child.kill('SIGKILL'));
    return child;
  }
  return { world, room, bridge, dealer, worker, python };
}

test("the Python worker answers a file, comes back after the bridge's SIGKILL, and ends with `synapse stop`", async () => {
  const { world, room, bridge, python } = await setUp();
  const child = python('py');
  await world.agent('py', { status: 'idle' });
  expect(await room.cat('a.json', question('team', '一 二 三'))).toMatchObject({ sender: 'py', answer: '3 words' });

  await bridge.kill();
  await world.agent('py', { status: 'stopped' });
  room.drop('b.json', question('team', 'one more'));
  await room.open(['--zmq', bridge.endpoint]);
  expect(await room.answerTo('b.json')).toMatchObject({ sender: 'py', answer: '2 words' });

  const [[code]] = await Promise.all([once(child, 'exit'), world.run(['stop', 'py'])]);
  expect(code).toBe(0);
});

test('a Python worker that is killed with a question has it answered by another', async () => {
  const { world, room, python } = await setUp();
  const first = python('first');
  await world.agent('first', { status: 'idle' });
  python('second');
  await world.agent('second', { status: 'idle' });
  first.kill('SIGSTOP');
  room.drop('q.json', question('team', 'who answers'));
  await world.event(({ type, task }) => type === 'task.delivered' && task.to === 'first');
  first.kill('SIGKILL');
  expect(await room.answerTo('q.json')).toMatchObject({
    file: expect.stringMatching(/^response_second_ANSWER_/),
    answer: '2 words',
  });
  await world.agent('first', { status: 'stopped' });
});

test("a dead worker's mailbox goes along, through a second death, to any kind of agent", async () => {
  const { world, worker } = await setUp();
  const [a, b] = [await worker('a'), await worker('b')];
  const tasks = [await world.send('a', 'one'), await world.send('a', 'two'), await world.send('a', 'three')];
  await a.next();
  a.socket.close();
  expect(await b.next()).toMatchObject({ type: 'QUESTION', question: 'one' });
  const last = await agentOf(world, 'last', ({ content }) => `re: ${content}`, { groups: ['team'] });
  await b.send('BYE');
  for (const { id, content } of tasks)
    expect(await world.task(id, { state: 'completed' })).toMatchObject({ reply: `re: ${content}` });
  expect(contents(last)).toEqual(['one', 'two', 'three']);
  for (const name of ['a', 'b']) await world.agent(name, { status: 'stopped' });
});

test('with nobody to take over, the question fails and the mailbox waits for the worker', async () => {
  const { world, worker } = await setUp();
  const only = await worker('only');
  const [first, second] = [await world.send('only', 'one'), await world.send('only', 'two')];
  await only.next();
  only.socket.close();
  expect((await world.task(first.id, { state: 'failed' })).error.code).toBe('AGENT_EXITED');
  await world.agent('only', { status: 'stopped' });
  expect(await (await worker('only')).next()).toMatchObject({ question: 'two', task_id: second.id });
});

test('a silent worker counts as dead, and is told to register again', async () => {
  const { world, worker } = await setUp();
  const quiet = await worker('quiet', { silence_ms: 100 });
  await world.agent('quiet', { status: 'stopped' });
  expect((await quiet.call('HEARTBEAT')).error.code).toBe('NOT_REGISTERED');
  expect((await quiet.call('REGISTER', { name: 'quiet' })).type).toBe('REGISTERED');
});

test('a worker answers, fails, and hears of a cancel, also of one that was handed over to it', async () => {
  const { world, worker } = await setUp();
  const one = await worker('one');
  const exchange = async (type: string, fields: object) => {
    const asked = world.ask('one', 'hi');
    const frame = await one.next();
    expect(frame).toMatchObject({ type: 'QUESTION', sender: 'human', target: 'one', question: 'hi' });
    await one.send(type, { task_id: frame.task_id, ...fields });
    return asked;
  };
  expect(await exchange('answer', { answer: 'ho' })).toMatchObject({ state: 'completed', reply: 'ho' });
  expect((await exchange('ERROR', { error: { code: 'TOO_HARD', message: 'no' } })).error.code).toBe('TOO_HARD');
  expect((await exchange('ANSWER', { reply: 'ho' })).error.message).toMatch(/malformed ANSWER/);
  expect((await one.next()).error.message).toMatch(/"answer"/);

  const two = await worker('two');
  const task = await world.send('two', 'never mind');
  await two.next();
  expect((await one.call('ANSWER', { task_id: task.id, answer: 'mine' })).error.code).toBe('NOT_FOUND');
  await two.send('BYE');
  const { task_id } = await one.next();
  await (await world.hub()).cancel(task.id);
  expect(await one.next()).toEqual({ type: 'CANCEL', task_id });
});

test('a DEALER asks, as a guest; during a task it asks within that thread', async () => {
  const { world, room, dealer, worker } = await setUp();
  const echo = await agentOf(world, 'echo', ({ content }) => `re: ${content}`);
  await world.start('shell', ['--accept', 'helper']);
  const asker = dealer();
  expect(await asker.call('QUESTION', { id: 7, sender: 'me', target: 'echo', question: 'hi' })).toMatchObject({
    type: 'ANSWER',
    sender: 'echo',
    target: 'me',
    answer: 're: hi',
    in_reply_to: 7,
  });
  expect(echo[0].from).toBe('zmq:me');
  const run = { id: 'x', sender: 'human', target: 'shell', question: 'echo ran' };
  expect(await asker.call('QUESTION', run)).toMatchObject({ in_reply_to: 'x', error: { code: 'PERMISSION_DENIED' } });

  const helper = await worker('helper');
  const task = await world.send('helper', 'from the person');
  await helper.next();
  expect(await helper.call('QUESTION', run)).toMatchObject({ answer: 'ran' });
  await helper.send('ANSWER', { task_id: task.id, answer: '' });
  room.drop('q.json', question('helper', 'from a file'));
  await helper.next();
  expect((await helper.call('QUESTION', run)).error.message).toMatch(/inbox, who started this thread/);
});

test('a wrong token, a bad frame and a taken name are refused, and the broker goes on', async () => {
  const { world, dealer, worker } = await setUp();
  await world.start('shell');
  await world.run(['stop', 'shell']);
  await worker('taken');
  const one = dealer();
  const codeOf = async (type: string, fields: object) => (await one.call(type, fields)).error.code;
  for (const token of [undefined, '', 7, (await world.run(['token'])).stdout.trim()])
    expect(await codeOf('REGISTER', { token, name: 'x' })).toBe('UNAUTHORIZED');
  expect(await codeOf('QUESTION', { token: 'no', target: 'taken', question: 'hi' })).toBe('UNAUTHORIZED');
  for (const name of ['TAKEN', 'shell']) expect(await codeOf('REGISTER', { name })).toBe('NAME_TAKEN');
  for (const name of [undefined, 'human', '../x']) expect(await codeOf('REGISTER', { name })).toBe('INVALID_INPUT');
  await one.socket.send(['', 'not JSON']);
  const [empty, frame] = await one.socket.receive();
  expect([String(empty), JSON.parse(String(frame)).error.code]).toEqual(['', 'INVALID_JSON']);
  expect((await one.call('REGISTER', { name: 'fine' })).type).toBe('REGISTERED');
  expect((await world.json(['list'])).map(({ name }) => name).sort()).toEqual(['fine', 'shell', 'taken']);
  expect(statSync(join(world.home, 'zmq-token')).mode & 0o777).toBe(0o600);
});

test('an endpoint that is off loopback, malformed or taken is refused', async () => {
  const { world, bridge } = await setUp();
  const faults = {
    'tcp://*:5555': /not on loopback/,
    'tcp://0.0.0.0:5555': /not on loopback/,
    '5555': /no ZeroMQ endpoint/,
    [bridge.endpoint]: /PORT_TAKEN/,
  };
  for (const [endpoint, fault] of Object.entries(faults)) {
    const { code, stderr } = await world.run(['bridge', 'other', '--zmq', endpoint]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(fault)]);
  }
});

test('without the zeromq package, --zmq says what to install', async () => {
  const world = newWorld();
  await world.hub();
  const copy = join(world.dir, 'copy');
  cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
  cpSync(join(ROOT, 'package.json'), join(copy, 'package.json'));
  const args = [join(copy, 'dist/synapse.cjs'), 'bridge', world.work, '--zmq', 'tcp://127.0.0.1:*'];
  const child = spawn(process.execPath, args, { env: world.environment() });
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  expect([code, stderr.join('')]).toEqual([2, expect.stringContaining('needs the optional package "zeromq"')]);
});
