import { describe, expect, test } from 'vitest';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, quiet } from '../../support/programs.js';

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
    await world.send('lead', 'go');
    await world.until(() => lead.length === 2);
    expect(lead[1].content).toMatch(/^## a\nfine\n\n## b\n.*AUTH_ERROR: no key$/);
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
});
