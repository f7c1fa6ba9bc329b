import { describe, expect, test } from 'vitest';
import { agentOf, contents, gate, quiet } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

const halted = (world) => world.event(({ type }) => type === 'thread.halted');
const once = (text) => (task) => (task.from === 'human' ? text : 'noted');

describe('mentions', () => {
  test('join the thread, keep their priority, and are answered only with --response', async () => {
    const world = newWorld();
    const writer = await agentOf(world, 'writer', once('完了。@reviewer --response --priority 3 見て\n@tester run it'));
    const reviewer = await agentOf(world, 'reviewer', () => '  exact\n\tanswer ');
    await agentOf(world, 'tester', () => 'passed');
    const { threadId } = await world.ask('writer', 'go');
    const tasks = await quiet(world);
    expect(reviewer[0]).toMatchObject({ from: 'writer', content: '見て', priority: 'high' });
    expect(writer.slice(1)).toMatchObject([{ from: 'reviewer', content: '  exact\n\tanswer ' }]);
    expect(new Set(tasks.map((task) => task.threadId))).toEqual(new Set([threadId]));
  });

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

  test('of a shipped profile that does not run are reported to the speaker, once', async () => {
    const world = newWorld();
    const writer = await agentOf(world, 'writer', () => '@gemini review this\n@Override nothing');
    await world.ask('writer', 'go');
    await quiet(world);
    expect(writer.slice(1)).toMatchObject([
      { from: 'synapse', content: expect.stringContaining('@gemini was not sent') },
    ]);
  });

  test('the answers to one broadcast return in one turn, failures among them', async () => {
    const world = newWorld();
    const lead = await agentOf(world, 'lead', once('@team --response status?'));
    const team = { groups: ['team'] };
    await agentOf(world, 'a', () => 'fine', team);
    await agentOf(world, 'b', () => Promise.reject(Object.assign(new Error('no key'), { code: 'AUTH_ERROR' })), team);
    await (await agentOf(world, 'away', undefined, team)).close();
    await world.ask('lead', 'go');
    await world.until(() => lead.length === 2);
    expect(lead[1].content).toMatch(/^## a\nfine\n\n## b\n.*AUTH_ERROR: no key$/);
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
  test('at its hops; the person is told why, and can let it go on', async () => {
    const world = newWorld();
    let turns = 0;
    for (const [name, next] of ['ab', 'bc', 'ca'])
      await agentOf(world, name, () => (++turns < 30 ? `@${next} turn ${turns}` : 'done'));
    const { threadId } = await world.ask('a', 'go');
    expect(await halted(world)).toMatchObject({ threadId, detail: expect.stringContaining('20 hops') });
    const tasks = await quiet(world);
    expect(turns).toBe(21);
    expect(tasks.filter(({ state }) => state === 'rejected')).toMatchObject([{ error: { code: 'LOOP_DETECTED' } }]);
    expect((await world.run(['list'])).stdout).toContain(`synapse resume ${threadId}`);

    expect(await world.json(['resume', threadId])).toHaveLength(1);
    await quiet(world);
    expect(turns).toBe(30);
    expect((await world.run(['list'])).stdout).not.toContain('For you');
    expect((await world.run(['resume', threadId])).code).toBe(2);
  });

  test('when two keep thanking each other', async () => {
    const world = newWorld();
    await agentOf(world, 'a', () => '@b thanks!');
    const b = await agentOf(world, 'b', () => '@a you are welcome');
    await world.ask('a', 'go');
    expect((await halted(world)).detail).toContain('keeps saying the same thing');
    await quiet(world);
    expect(b).toHaveLength(3);
  });

  test('before a fan-out would pass its tasks', async () => {
    const world = newWorld('limits: { thread_tasks: 10 }');
    let turns = 0;
    for (const name of 'abcd') await agentOf(world, name, () => `@all news ${++turns}`);
    await world.ask('a', 'go');
    await halted(world);
    await quiet(world);
    expect(turns).toBe(1 + 9);
  });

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
  test('that would close a cycle is refused', async () => {
    const world = newWorld();
    const hub = await world.hub();
    for (const [name, next] of ['ab', 'bc', 'ca']) {
      await agentOf(world, name, () =>
        hub.ask(next, 'and you?').then(
          ({ reply }) => reply,
          (error) => `${error.code} ${error.message}`,
        ),
      );
    }
    expect((await world.ask('a', 'go')).reply).toMatch(/^LOOP_DETECTED .*c waits for a waits for b waits for c/);
  });

  test('an answer goes to its waiter, and not to the mailbox as well', async () => {
    const world = newWorld();
    const hub = await world.hub();
    await agentOf(world, 'expert', () => '42');
    const asker = await agentOf(world, 'asker', async () => (await hub.ask('expert', 'what?')).reply);
    expect((await world.ask('asker', 'go')).reply).toBe('42');
    await quiet(world);
    expect(asker).toHaveLength(1);
  });

  test('an answer whose waiter has gone goes to the mailbox', async () => {
    const world = newWorld();
    const slow = gate();
    await agentOf(world, 'expert', () => slow.opened);
    await world.start('shell', ['--name', 'asker', '--accept', 'expert']);
    const first = await world.send('asker', 'synapse send expert what --wait');
    await world.agent('expert', { status: 'busy' });
    await world.json(['cancel', first.id]);
    await world.agent('asker', { status: 'idle' });
    slow.open('echo late answer');
    const { task } = await world.event(({ type, task }) => type === 'task.finished' && task.from === 'expert');
    expect(task).toMatchObject({ to: 'asker', reply: 'late answer' });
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
