import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { agentOf, quiet } from '../../support/programs.js';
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
