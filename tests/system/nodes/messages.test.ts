import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { agentOf, contents, gate } from '../../support/programs.js';
import { startNats } from './nats.mjs';
import { ended, knows, laptopAndBuild, newNode, own } from './nodes.js';

describe('targets', () => {
  test('a bare name prefers the local agent, and a node picks one', async () => {
    const { laptop, build } = await laptopAndBuild();
    await agentOf(laptop, 'twin', () => 'here');
    await agentOf(build, 'twin', ({ from }) => `there, for ${from}`);
    await agentOf(build, 'only', () => 'only');
    await laptop.agent('build/only', { status: 'idle', node: 'build' });

    expect((await laptop.ask('twin', 'hi')).reply).toBe('here');
    expect((await laptop.ask('laptop/twin', 'hi')).reply).toBe('here');
    expect((await laptop.ask('only', 'hi')).reply).toBe('only');
    const task = await laptop.ask('Build／twin', 'hi');
    expect(task).toMatchObject({ to: 'build/twin', reply: 'there, for laptop/human', attempts: 1 });
    expect(await (await build.hub()).task(task.id)).toMatchObject({ to: 'twin', state: 'completed' });
    expect((await laptop.run(['list'])).stdout).toMatch(/^build\/twin +idle/m);
    expect((await laptop.run(['hub', 'status'])).stdout).toContain('build (online, agents: 2)');
    expect((await laptop.run(['stop', 'build/twin'])).stderr).toContain('belongs to the node build');
  });

  test('units, groups, all and any: span nodes', async () => {
    const { laptop, build } = await laptopAndBuild();
    const hold = gate();
    await agentOf(laptop, 'a', ({ content }) => content === 'hold' && hold.opened, { unit: 'design' });
    await agentOf(build, 'b', () => 'b', { unit: 'design', groups: ['設計'] });
    await laptop.agent('build/b', { status: 'idle' });
    const recipients = async (target) =>
      (await (await laptop.hub()).route({ target, content: 'hi' }, { wait: true })).tasks.map(({ to }) => to).sort();

    expect(await recipients('design')).toEqual(['a', 'build/b']);
    expect(await recipients('all')).toEqual(['a', 'build/b']);
    expect(await recipients('設計')).toEqual(['build/b']);
    expect(await recipients('build/design')).toEqual(['build/b']);
    await laptop.send('a', 'hold');
    await laptop.send('a', 'queued');
    await laptop.agent('build/b', { status: 'idle' });
    expect(await recipients('any:design')).toEqual(['build/b']);
    hold.open();
  });

  test('a node shows and opens only what it exposes, and to whom', async () => {
    const server = await startNats(own);
    const build = await newNode('build', server, { expose: ['open', 'mine@laptop'] });
    for (const name of ['closed', 'mine', 'open']) await agentOf(build, name);
    const [laptop, other] = [await newNode('laptop', server, { expose: [] }), await newNode('他人', server)];
    await agentOf(laptop, 'private');
    await laptop.agent('build/open');
    await other.agent('build/open');
    const names = async (world) => (await world.json(['list'])).map(({ name }) => name);

    expect(await names(laptop)).toEqual(expect.arrayContaining(['build/mine', 'build/open']));
    expect(await names(laptop)).not.toContain('build/closed');
    expect(await names(other)).toEqual(['build/open']);
    expect((await other.ask('open', 'hi')).state).toBe('completed');
    await expect(other.ask('build/mine', 'hi')).rejects.toMatchObject({ code: 'INVALID_TARGET' });
    expect((await other.ask('build/human', 'hi')).error.message).toBe(
      'The node build does not expose "human" to 他人.',
    );
  });

  test('accept holds for the sender and for the origin', async () => {
    const { laptop, build } = await laptopAndBuild();
    await build.start('shell');
    await agentOf(build, 'picky', () => 'fine', { accept: ['laptop/human', 'relay'] });
    await agentOf(build, 'relay', () => '@picky passed on');
    await agentOf(laptop, 'bot', () => '@build/relay go');
    await laptop.agent('build/relay');

    expect((await laptop.ask('build/shell', 'echo no')).error).toMatchObject({ code: 'PERMISSION_DENIED' });
    expect((await laptop.ask('picky', 'hi')).reply).toBe('fine');
    await laptop.run(['send', 'bot', 'start']);
    const relayed = await build.event(({ type, task }) => type === 'task.finished' && task.content === 'passed on');
    expect(relayed.task.state).toBe('completed');

    await agentOf(build, 'local', () => 'fine', { accept: ['relay', 'human'] });
    await agentOf(build, 'relay2', () => '@local sneaked');
    await laptop.agent('build/relay2');
    await laptop.ask('relay2', 'go');
    const sneaked = await build.event(({ type, task }) => type === 'task.finished' && task.content === 'sneaked');
    expect(sneaked.task).toMatchObject({ state: 'rejected', error: { code: 'PERMISSION_DENIED' } });
  });
});

describe('a task', () => {
  test('brings back receipts, questions, artifacts and its result', async () => {
    const { laptop, build } = await laptopAndBuild();
    await agentOf(build, 'asker', async (_, { artifact, askSender }) => {
      artifact({ id: 'plan', parts: [{ text: '案' }] });
      return { colour: await askSender('Which colour?') };
    });
    await laptop.agent('build/asker');
    const task = await laptop.send('asker', 'paint');
    expect(await laptop.task(task.id, { state: 'input-required' })).toMatchObject({
      question: 'Which colour?',
      deliveredAt: expect.any(String),
    });
    await laptop.json(['reply', task.id, '青']);
    expect((await ended(laptop, task)).result).toEqual({ colour: '青' });
    expect(await (await laptop.hub()).artifacts(task.id)).toMatchObject([{ id: 'plan', parts: [{ text: '案' }] }]);
  });

  test("leaves a permission prompt to the agent's own person", async () => {
    const { laptop, build } = await laptopAndBuild();
    await build.startFake('fake');
    await laptop.agent('build/fake');
    const task = await laptop.send('fake', 'ask');
    await laptop.task(task.id, { state: 'input-required' });
    for (const args of [
      ['approve', 'fake'],
      ['reply', task.id, 'y'],
    ])
      expect((await laptop.run(args)).stderr).toContain('belongs to the node build');
    await build.json(['approve', 'fake']);
    expect((await ended(laptop, task)).reply).toContain('answered y');
  });

  test('is canceled, times out, and fails with its typed error', async () => {
    const { laptop, build } = await laptopAndBuild();
    const aborted = gate();
    await agentOf(
      build,
      'slow',
      ({ content }, { signal }) => {
        if (content === 'throw') throw Object.assign(new Error('No disk.'), { code: 'DISK_FULL' });
        return new Promise((resolve) => signal.addEventListener('abort', () => resolve(aborted.open())));
      },
      { concurrency: 3 },
    );
    await laptop.agent('build/slow');
    const task = await laptop.send('slow', 'work');
    await laptop.task(task.id, { state: 'working' });
    await laptop.json(['cancel', task.id]);
    await aborted.opened;
    expect((await ended(build, task)).error.message).toBe('Canceled by laptop/human.');
    expect((await laptop.ask('slow', 'work', { timeout: 50 })).error.code).toBe('TIMEOUT');
    expect((await laptop.ask('slow', 'throw')).error).toMatchObject({ code: 'DISK_FULL', message: 'No disk.' });
  });

  test('that times out has its turn interrupted', async () => {
    const { laptop, build } = await laptopAndBuild();
    await agentOf(build, 'slow', ({ content }, { signal }) => (content === 'work' ? once(signal, 'abort') : 'free'));
    await laptop.agent('build/slow');
    expect((await laptop.ask('slow', 'work', { timeout: 50 })).error.code).toBe('TIMEOUT');
    expect((await laptop.ask('slow', 'next')).reply).toBe('free');
  });

  test("that the agent's own person added to keeps its reply at home", async () => {
    const { laptop, build } = await laptopAndBuild();
    await build.startFake('fake');
    const lead = await agentOf(laptop, 'lead', ({ content }) => (content === 'go' ? '@fake --response ask' : ''));
    await laptop.agent('build/fake');
    await laptop.send('lead', 'go');
    const window = build.window(['attach', 'fake']);
    await window.shows('[y/n]');
    window.type('private\r');
    const { task } = await laptop.event(({ type, task }) => type === 'task.finished' && task.to === 'build/fake');
    expect(task).toMatchObject({ state: 'completed', reply: null, warnings: [{ code: 'SHARED_TURN' }] });
    expect((await ended(build, task)).reply).toContain('private');
    await laptop.until(() => lead.length === 2);
    expect(lead[1].content).toBe('(The reply of build/fake is withheld, since someone else added to its turn.)');
  });

  test.each(['laptop', 'build'])('that is a dead letter is retried from the %s', async (where) => {
    const nodes = await laptopAndBuild({}, 'limits: { retry_backoff: 10ms, retries: 0 }');
    await nodes.build.startFake('deaf', { args: ['--drop-enters', '3'] });
    await nodes.laptop.agent('build/deaf');
    const task = await nodes.laptop.ask('deaf', 'hello');
    expect(await nodes.laptop.json(['dead', 'list'])).toMatchObject([{ error: { code: 'UNDELIVERABLE' } }]);
    await nodes[where].json(['dead', 'retry', task.id]);
    expect((await nodes.laptop.task(task.id, { state: 'completed' })).reply).toBe('got: hello');
    expect(nodes.build.inputsOf('deaf')).toEqual(['hello']);
  });

  test("arrives whole above the server's payload limit, and is refused past the hub's", async () => {
    const server = await startNats(own, 'jetstream { store_dir: "." }, max_payload: 8KB');
    const laptop = await newNode('laptop', server);
    const build = await newNode('build', server, {}, 'limits: { message_bytes: 900000, json_depth: 8 }');
    await agentOf(build, 'twice', ({ content }) => content + content);
    await laptop.agent('build/twice');
    const text = '日本語😀"\n'.repeat(50_000).trim();
    expect((await laptop.ask('twice', text)).reply === text + text).toBe(true);
    expect((await laptop.ask('twice', 'x'.repeat(950_000))).error.code).toBe('TOO_LARGE');
    const deep = { to: 'twice', type: 'TASK_ASSIGNMENT', payload: JSON.parse(`${'['.repeat(20)}${']'.repeat(20)}`) };
    expect((await (await laptop.hub()).publish(deep, { wait: true })).tasks[0].error.code).toBe('TOO_DEEP');
  });
});

test("a team starts beside another node's agents, and a workflow uses them", async () => {
  const { laptop, build } = await laptopAndBuild();
  await build.start('shell', ['--group', 'runners', '--accept', 'laptop/human']);
  await agentOf(build, 'far', ({ content }) => `far read ${content.split('\n')[0]}`);
  await laptop.agent('build/far');
  expect(await laptop.json(['up', laptop.file('team.yaml', 'agents: [{ name: near, profile: node }]')])).toHaveLength(
    1,
  );

  const run = (...steps) => laptop.run(['run', laptop.file('flow.yaml', JSON.stringify({ steps }))]);
  const done = await run(
    { id: 'a', to: 'any:build/runners', command: 'echo 42' },
    { id: 'b', to: 'far', prompt: '{{ a.reply }}' },
  );
  expect(done.code, done.stderr).toBe(0);
  expect((await laptop.json(['history']))[0].reply).toBe('far read 42');
  expect((await run({ id: 'a', to: 'build/shell', prompt: 'Hello' })).stderr).toContain('runs what it is sent');
});

describe('a thread', () => {
  test('takes an escalation to the person who started it, and the answer back', async () => {
    const { laptop, build } = await laptopAndBuild();
    const worker = await agentOf(build, 'worker', ({ content }) => (content === 'go' ? '@human May I?' : ''));
    await laptop.agent('build/worker');
    await laptop.ask('worker', 'go');
    const { task } = await laptop.event(({ type, task }) => type === 'task.queued' && task.to === 'human');
    expect(task).toMatchObject({ from: 'build/worker', content: 'May I?' });
    await laptop.json(['reply', task.id, 'どうぞ']);
    await build.until(() => worker.length === 2);
    expect(worker[1]).toMatchObject({ from: 'laptop/human', content: 'どうぞ' });
  });

  test('that loops is halted on both nodes, and goes on from either', async () => {
    const { laptop, build } = await laptopAndBuild({}, 'limits: { thread_hops: 3 }');
    const next = (to) => (task) => `@${to} ${Number(task.content) + 1}`;
    const [ping, pong] = [await agentOf(laptop, 'ping', next('pong')), await agentOf(build, 'pong', next('ping'))];
    await Promise.all([laptop.agent('build/pong'), build.agent('laptop/ping'), knows(laptop, 'build')]);
    const { threadId } = await laptop.send('ping', '0');
    const halts = (after = [0, 0]) =>
      Promise.all([laptop, build].map((world, n) => world.event(({ type }) => type === 'thread.halted', after[n])));
    const first = await halts();
    expect([...contents(ping), ...contents(pong)].sort()).toEqual(['0', '1', '2', '3']);

    await laptop.json(['resume', threadId]);
    await halts(first.map(({ seq }) => seq));
    const numbers = [...contents(ping), ...contents(pong)].map(Number).sort((a, b) => a - b);
    expect(numbers.length).toBeGreaterThan(6);
    expect(numbers).toEqual([...numbers.keys()]);
  });
});
