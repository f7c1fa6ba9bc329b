import { describe, expect, test } from 'vitest';
import { caller, message, ownersToken } from '../../support/a2a.js';
import { holding } from '../../support/disk.js';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, gate, quiet } from '../../support/programs.js';

const SECRET = 'sk-live-4f9a71';

describe('forget', () => {
  test('deletes a thread with its replies, files and events, cancels what is open, and leaves the rest', async () => {
    const world = newWorld();
    const asked = gate();
    const lead = await agentOf(world, 'lead', ({ content }, { artifact }) => {
      if (!content.includes(SECRET)) return 'fine';
      artifact({ id: 'a', parts: [{ text: SECRET }] });
      return `I told @helper of ${SECRET}.\n@helper use ${SECRET}\n@away keep ${SECRET}`;
    });
    await agentOf(world, 'helper', (_, { askSender }) => {
      asked.open();
      return askSender(`Is ${SECRET} right?`);
    });
    await (await agentOf(world, 'away')).close();
    const others = () => Promise.all(Array.from({ length: 100 }, (_, n) => world.ask('lead', 'x'.repeat(1 + n * 7))));
    await others();
    const parts = [{ text: `key: ${SECRET}` }, { raw: Buffer.from(SECRET).toString('base64'), filename: 'key.txt' }];
    const { task } = await caller(lead.url, await ownersToken(world)).result('SendMessage', {
      message: message('', { parts }),
    });
    await asked.opened;
    await others();
    expect(holding(world, SECRET).some((name) => name.endsWith('key.txt'))).toBe(true);

    const { threadId } = await (await world.hub()).task(task.id);
    expect(await world.json(['forget', task.id])).toMatchObject({ threadId, tasks: expect.any(Number) });
    expect(holding(world, SECRET)).toEqual([]);
    expect(await world.json(['history', '--thread', threadId])).toEqual([]);
    expect(await world.agent('helper', { status: 'idle' })).toMatchObject({ taskId: null });
    expect((await world.agent('away')).queued).toBe(0);
    expect(await quiet(world)).toHaveLength(200);
    expect(await world.event(({ type }) => type === 'thread.forgotten')).toMatchObject({ threadId });
    expect(await world.run(['forget', threadId])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('NOT_FOUND'),
    });
  });

  test('of the newest thread leaves no event to the task that gets its number', async () => {
    const world = newWorld();
    await agentOf(world, 'worker');
    await world.json(['forget', (await world.ask('worker', SECRET)).threadId]);
    const next = await world.ask('worker', 'next');
    const types = [];
    await world.event(({ type, task }) => task?.id === next.id && types.push(type) && type === 'task.finished');
    expect(types).toEqual(['task.queued', 'task.delivered', 'task.finished']);
  });
});
