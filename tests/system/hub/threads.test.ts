import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { agentOf, contents, gate, quiet } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

const halted = (world) => world.event(({ type }) => type === 'thread.halted');
const once = (text) => (task) => (task.from === 'human' ? text : 'noted');

describe('mentions', () => {
  test('inside a sentence go nowhere, and watch says so', async () => {
    const world = newWorld();
    await agentOf(world, 'writer', () => 'I asked @reviewer earlier.');
    const reviewer = await agentOf(world, 'reviewer');
    const watch = world.spawn(['watch']);
    await watch.printed('stderr', /Watching/);
    await world.ask('writer', 'go');
    await watch.printed('stdout', /writer: mention passed over: @reviewer/);
    expect(reviewer).toHaveLength(0);
  });

  test('a quota banner costs one notice, and then there is no more traffic', async () => {
    const world = newWorld('limits: { rate_limit_pause: 1ms }');
    const yaml = 'error_detection: { additional_patterns: [{ pattern: quota exceeded, code: RATE_LIMIT }] }';
    await world.startFake('limited', { args: ['--always', 'Quota exceeded'], yaml, flags: ['--name', 'limited'] });
    const sender = await agentOf(world, 'sender', () => '@limited please');
    await world.ask('sender', 'go');
    await quiet(world);
    expect(contents(sender)).toEqual(['go', expect.stringContaining('RATE_LIMIT')]);
  });
});

describe('a chain ends', () => {
  test('whatever door the agents use', async () => {
    const world = newWorld('limits: { thread_hops: 2 }');
    await world.start('shell', ['--name', 'runner', '--accept', 'relay']);
    const hub = await world.hub();
    await agentOf(
      world,
      'relay',
      async ({ content }) => void (await hub.route({ target: 'runner', content: `synapse send relay ${content}x` })),
    );
    await world.ask('relay', 'x');
    await halted(world);
    expect(
      (await quiet(world)).filter(({ to }) => to !== 'human').map(({ from, state }) => `${from} ${state}`),
    ).toEqual(['human completed', 'relay completed', 'runner completed', 'relay rejected']);
  });
});

describe('waiting', () => {
  test('an answer whose waiter has gone goes to the mailbox', async () => {
    const world = newWorld();
    const slow = gate();
    await agentOf(world, 'expert', () => slow.opened);
    await world.start('shell', ['--name', 'asker', '--accept', 'expert']);
    const first = await world.send('asker', "sh -c 'echo $$ > waiter; exec synapse send expert what --wait'; true");
    await world.agent('expert', { status: 'busy' });
    process.kill(Number(readFileSync(`${world.work}/waiter`, 'utf8')), 'SIGKILL');
    await world.task(first.id, ({ waitingFor }) => waitingFor.length > 0);
    slow.open('echo late answer');
    const { task } = await world.event(({ type, task }) => type === 'task.finished' && task.from === 'expert');
    expect(task).toMatchObject({ to: 'asker', reply: 'late answer' });
    expect(await world.task(first.id, { state: 'completed' })).toMatchObject({ reply: 'late answer' });
  });
});

describe('accept', () => {
  test('an agent that executes takes messages from the owner only, until it names more', async () => {
    const world = newWorld();
    await world.start('shell', ['--name', 'closed']);
    await world.start('shell', ['--name', 'open', '--accept', 'writer']);
    const writer = await agentOf(world, 'writer', once('@closed touch closed\n@open touch open'));
    await world.ask('writer', 'go');
    await quiet(world);
    expect((await world.ask('closed', 'ls')).reply).toBe('open');
    expect(writer[1].content).toContain('PERMISSION_DENIED');
  });

  test("holds for a thread's origin, so nobody reaches further through another agent", async () => {
    const world = newWorld();
    await world.start('shell', ['--name', 'runner', '--accept', 'trusted']);
    await agentOf(world, 'trusted', ({ from }) => (from === 'synapse' ? '' : '@runner touch ran'));
    await world.start('shell', ['--name', 'outsider']);
    // Typed by hand, so that the thread starts with the outsider.
    const window = world.window(['attach', 'outsider']);
    await window.shows('work');
    window.type('synapse send trusted hello\r');
    const { task } = await world.event(({ type, task }) => type === 'task.finished' && task.to === 'runner');
    expect(task).toMatchObject({
      state: 'rejected',
      error: { message: expect.stringContaining('outsider, who started this thread') },
    });
  });

  test('an agent cannot do what only the person may', async () => {
    const world = newWorld();
    await world.start('shell');
    await world.startFake('fake');
    const asking = await world.send('fake', 'ask');
    await world.task(asking.id, { state: 'input-required' });
    const commands = [
      'approve fake',
      'deny fake',
      'attach fake',
      'stop fake',
      'remove fake',
      'start node',
      'token',
      'hub stop',
      'resume x',
      `cancel ${asking.id}`,
      'dead purge',
    ];
    for (const command of commands)
      expect((await world.ask('shell', `synapse ${command}`)).reply, command).toContain('FORBIDDEN');
    expect((await world.ask('shell', 'SYNAPSE_AGENT="$SYNAPSE_AGENT"x synapse approve fake')).reply).toContain(
      'UNAUTHORIZED',
    );
    expect(world.inputsOf('fake')).toEqual(['ask']);
  });
});
