import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { agentOf, contents, gate, quiet } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

const ended = async (world, { id }) => (await world.hub()).task(id, { wait: true });

describe('a mailbox', () => {
  test('goes by priority, then arrival, and a long turn costs the waiting no attempt', async () => {
    const world = newWorld();
    await world.startFake('fake');
    const long = await world.send('fake', `wait ${world.dir}/go`);
    await world.task(long.id, { state: 'working' });
    const queued = [];
    for (const [content, priority] of [
      ['low', 0],
      ['medium 1', 2],
      ['high', 'HIGH'],
      ['medium 2', undefined],
    ]) {
      queued.push(await world.send('fake', content, { metadata: { priority } }));
    }
    expect(queued).toMatchObject(Array(4).fill({ state: 'submitted', attempts: 0 }));
    world.file('go', '');
    expect((await quiet(world)).map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1, 1]);
    expect(world.inputsOf('fake').slice(1)).toEqual(['high', 'medium 1', 'medium 2', 'low']);
  });

  test('a message expires while it waits for the turn', async () => {
    const world = newWorld();
    const turn = gate();
    const slow = await agentOf(world, 'slow', () => turn.opened);
    await world.task((await world.send('slow', 'first')).id, { state: 'working' });
    expect((await world.ask('slow', 'expires', { ttl: 20 })).error.code).toBe('EXPIRED');
    expect(
      (await ended(world, await world.send('slow', 'too late', { metadata: { expiry: '2020-01-02T03:04:05Z' } }))).error
        .code,
    ).toBe('EXPIRED');
    const next = await world.send('slow', 'next');
    expect(contents(slow)).toEqual(['first']);
    turn.open('late');
    await ended(world, next);
    expect(contents(slow)).toEqual(['first', 'next']);
  });

  test('cancel takes a message out of the queue, or interrupts its turn', async () => {
    const world = newWorld();
    const aborted = gate();
    const worker = await agentOf(
      world,
      'worker',
      (_, { signal }) => new Promise(() => signal.addEventListener('abort', aborted.open)),
    );
    const [running, waiting] = [await world.send('worker', 'running'), await world.send('worker', 'waiting')];
    expect((await world.json(['cancel', waiting.id])).state).toBe('canceled');
    expect((await world.json(['cancel', running.id])).state).toBe('canceled');
    await aborted.opened;
    expect(contents(worker)).toEqual(['running']);
    expect(await world.run(['cancel', running.id])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('already ended'),
    });
  });

  test('a send with the same id is stored once, and another message cannot take that id', async () => {
    const world = newWorld();
    const worker = await agentOf(world, 'worker', () => 'done');
    const send = (text) => world.run(['send', 'worker', text, '--id', 'key-1', '--wait', '--json']);
    const [first, second] = await Promise.all([send('once'), send('once')]);
    expect(JSON.parse(second.stdout)).toEqual(JSON.parse(first.stdout));
    expect(await send('different')).toMatchObject({ code: 2, stderr: expect.stringContaining('CONFLICT') });
    expect(worker).toHaveLength(1);
  });

  test('refuses what passes its limit, and waits for a stopped agent', async () => {
    const world = newWorld('limits: { mailbox: 2 }');
    await (await agentOf(world, 'away')).close();
    expect(await world.run(['send', 'away', 'one'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('away is stopped'),
    });
    expect(await world.run(['send', 'away', 'two', '--wait'])).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('AGENT_STOPPED'),
    });
    expect(await world.send('away', 'three')).toMatchObject({ state: 'rejected', error: { code: 'MAILBOX_FULL' } });
    const back = await agentOf(world, 'away');
    await quiet(world);
    expect(contents(back)).toEqual(['one', 'two']);
  });

  test('an agent with a concurrency takes that many at once', async () => {
    const world = newWorld();
    const all = gate();
    const worker = await agentOf(world, 'worker', () => all.opened, { concurrency: 3 });
    for (const content of 'abcde') await world.send('worker', content);
    await world.until(() => worker.length === 3);
    expect(await world.agent('worker')).toMatchObject({ status: 'busy', queued: 2 });
    all.open({ score: 80 });
    expect((await quiet(world))[4]).toMatchObject({ reply: '{"score":80}', result: { score: 80 } });
  });

  test('pauses for a rate limit, and any: passes it over', async () => {
    const world = newWorld('limits: { rate_limit_pause: 1h }');
    const limit = Object.assign(new Error('slow down'), { code: 'RATE_LIMIT' });
    const limited = await agentOf(world, 'limited', ({ content }) => content === 'first' && Promise.reject(limit), {
      groups: ['pool'],
    });
    await agentOf(world, 'other', () => gate().opened, { groups: ['pool'] });
    await world.send('other', 'keeps it busy');
    await world.ask('limited', 'first');
    await world.send('limited', 'second');
    expect((await world.agent('limited', { queued: 1 })).waitingFor).toContain('rate limit');
    expect((await world.send('any:pool', 'anyone')).to).toBe('other');
    await world.ask('limited', 'the person insists', { priority: 'critical' });
    await world.until(() => limited.length === 3);
  });

  test('a failed delivery is retried three times, and then is a dead letter', async () => {
    const world = newWorld('limits: { retry_backoff: 40ms }');
    // Each attempt presses Enter three times.
    await world.startFake('deaf', { args: ['--drop-enters', '12'] });
    const task = await world.ask('deaf', 'hello');
    expect(task).toMatchObject({ state: 'failed', attempts: 4, error: { code: 'UNDELIVERABLE' } });
    expect(world.inputsOf('deaf')).toEqual([]);
    expect(await world.json(['dead', 'list'])).toEqual([task]);

    await world.json(['dead', 'retry', task.id]);
    expect(await ended(world, task)).toMatchObject({ state: 'completed', reply: 'got: hello', error: null });
    expect(await world.json(['dead', 'list'])).toEqual([]);
    expect((await world.run(['dead', 'retry', task.id])).code).toBe(2);
  });

  test('purge gives dead letters up, and keeps them in the history', async () => {
    const world = newWorld('limits: { retries: 0 }');
    await world.startFake('deaf', { args: ['--drop-enters', '99'] });
    await world.ask('deaf', 'hello');
    expect(await world.json(['dead', 'purge'])).toEqual({ purged: 1 });
    expect(await world.json(['dead', 'list'])).toEqual([]);
    expect(await world.json(['history', '--state', 'failed'])).toHaveLength(1);
  });
});

describe('the person', () => {
  test('sees a message in watch and list, hears the bell, is notified, and answers', async () => {
    const world = newWorld();
    world.file(
      'home/config.yaml',
      `port: 0\nnotify: 'cat > ${world.dir}/task.json; printf %s "$SYNAPSE_MESSAGE" > ${world.dir}/text; echo > ${world.dir}/told'`,
    );
    await world.start('shell');
    await world.ask('shell', `mkfifo ${world.dir}/told`);
    const question = 'May I $(touch owned) delete it?';
    const worker = await agentOf(world, 'worker', ({ content }) => (content === 'go' ? `@human ${question}` : ''));
    const watch = world.spawn(['watch']);
    await watch.printed('stderr', /Watching/);
    await world.ask('worker', 'go');

    expect(await watch.printed('stdout', /\x07/)).toContain(`worker → human`);
    await world.ask('shell', `cat ${world.dir}/told`);
    expect(readFileSync(`${world.dir}/text`, 'utf8')).toBe(question);
    const { id } = JSON.parse(readFileSync(`${world.dir}/task.json`, 'utf8'));
    expect((await world.run(['list'])).stdout).toContain(`${id}  worker  ${question}`);

    expect(await world.json(['reply', id, 'はい、どうぞ'])).toMatchObject({ state: 'completed' });
    await quiet(world);
    expect(worker[1]).toMatchObject({ from: 'human', content: 'はい、どうぞ', threadId: worker[0].threadId });
  });

  test('is told of a long hold, until it ends', async () => {
    const world = newWorld('limits: { long_hold: 20ms }');
    await world.startFake('fake', { args: ['--menu'] });
    await world.send('fake', 'hello');
    const { task: notice } = await world.event(({ task }) => task?.to === 'human');
    expect(notice.content).toContain('synapse attach fake');
    const window = world.window(['attach', 'fake']);
    await window.shows('theme');
    window.type('\r');
    expect((await ended(world, notice)).state).toBe('completed');
  });
});

describe('history', () => {
  test('is paged, newest first, and filtered', async () => {
    const world = newWorld();
    await agentOf(world, 'a', ({ content }) => (Number(content) % 2 ? '@b odd' : ''));
    await agentOf(world, 'b', () => '');
    await agentOf(world, 'c', () => Promise.reject(new Error('no')));
    for (let n = 0; n < 6; n++) await Promise.all([world.ask('a', String(n)), world.ask('c', 'other')]);
    const all = (await quiet(world)).reverse();
    const hub = await world.hub();
    const everyPage = async (query, cursor) => {
      const { tasks, next } = await hub.history({ ...query, limit: 2, cursor });
      return next ? [...tasks, ...(await everyPage(query, next))] : tasks;
    };
    expect(await everyPage({})).toEqual(all);
    expect(await everyPage({ agent: 'a' })).toEqual(all.filter(({ from, to }) => from === 'a' || to === 'a'));
    expect(await everyPage({ state: 'FAILED' })).toEqual(all.filter(({ to }) => to === 'c'));
    expect(await everyPage({ state: 'completed', agent: 'b' })).toEqual(all.filter(({ to }) => to === 'b'));
    const { threadId } = all.find(({ to }) => to === 'b');
    expect(await world.json(['history', '--thread', threadId])).toHaveLength(2);
  });

  test('forgets what ended before the retention, and never what is open', async () => {
    const world = newWorld('limits: { retention: 1ms }');
    await agentOf(world, 'worker');
    await (await agentOf(world, 'away')).close();
    const open = await world.send('away', 'still waiting');
    const old = await world.ask('worker', 'old');
    await world.ask('worker', 'newest');
    await world.json(['hub', 'stop']);
    await world.json(['hub', 'start']);
    await expect(world.task(old.id, {})).rejects.toMatchObject({ code: 'NOT_FOUND' });
    expect((await world.task(open.id, {})).state).toBe('submitted');
  });
});
