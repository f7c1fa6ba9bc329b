// The binding, and some of SQLite's functions, take a NUL for the end of a text.
import { expect, test } from 'vitest';
import { newWorld } from '../../support/hub-world.js';
import { agentOf } from '../../support/programs.js';

const around = (word: string) => `before\0${word} 日本語`;

test('text with a NUL comes back whole from the disk, and search finds what follows it', async () => {
  const world = newWorld();
  await agentOf(world, 'worker', async ({ content }, context) => {
    if (content === 'fail') throw new Error(around('thrown'));
    if (content === 'value') return { text: around('valued') };
    if (content === 'ask') return context.askSender(around('asked'));
    await context.artifact({ id: 'made', parts: [{ text: around('made') }] });
    return around('answered');
  });
  const answered = await world.ask('worker', around('sent'), { id: 'id-1' });
  const [failed, valued] = [await world.ask('worker', 'fail'), await world.ask('worker', 'value')];
  const asking = await world.task((await world.send('worker', 'ask')).id, { state: 'input-required' });
  expect(asking.question).toBe(around('asked'));
  await (await world.hub()).reply(asking.id, around('replied'));
  await world.task(asking.id, { state: 'completed' });
  await world.stopHub();
  const { url } = await world.json(['hub', 'start']);

  const headers = { authorization: `Bearer ${(await world.run(['token'])).stdout.trim()}` };
  const get = async (path: string) => (await fetch(`${url}/api/${path}`, { headers })).json();
  expect(await world.json(['history'])).toMatchObject([
    { reply: around('replied') },
    { result: { text: around('valued') } },
    { error: { message: around('thrown') } },
    { content: around('sent'), reply: around('answered') },
  ]);
  expect(await (await world.hub()).artifacts(answered.id)).toMatchObject([{ parts: [{ text: around('made') }] }]);
  expect((await world.event(({ type }) => type === 'task.finished')).task.reply).toBe(around('answered'));
  expect((await get(`threads/${answered.threadId}`)).title).toBe(around('sent'));
  const found = { sent: answered, answered, thrown: failed, valued, replied: asking };
  for (const [word, { id }] of Object.entries(found))
    expect((await get(`search?q=${word}`)).matches, word).toMatchObject([{ id }]);
});
