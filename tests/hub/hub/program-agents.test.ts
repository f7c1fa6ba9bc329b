import { expect, test } from 'vitest';
import { newWorld } from '../../support/hub-world.js';
import { agentOf } from '../../support/programs.js';

test('a program streams artifacts, and asks its sender', async () => {
  const world = newWorld();
  const hub = await world.hub();
  await agentOf(world, 'writer', async (_, { artifact, askSender }) => {
    artifact({ id: 'draft', name: 'Draft', parts: [{ text: 'one' }] });
    const answer = await askSender('Which language?');
    artifact({ id: 'draft', parts: [{ data: { answer } }], append: true, last: true });
    artifact({ id: 'broken', parts: [{ text: 7 }] });
    return `written in ${answer}`;
  });
  const { id } = await world.send('writer', 'write');
  expect((await world.task(id, { state: 'input-required' })).question).toBe('Which language?');
  await world.json(['reply', id, '日本語']);
  expect(await hub.task(id, { wait: true })).toMatchObject({
    reply: 'written in 日本語',
    warnings: [{ code: 'INVALID_ARTIFACT' }],
  });
  expect(await hub.artifacts(id)).toEqual([
    { id: 'draft', name: 'Draft', parts: [{ text: 'one' }, { data: { answer: '日本語' } }] },
  ]);
});

test('what a handler throws or cannot return fails only its task', async () => {
  const world = newWorld();
  const circular = { self: {} };
  circular.self = circular;
  const outcomes = {
    declined: () => Promise.reject(Object.assign(new Error('not my job'), { code: 'REJECTED' })),
    thrown: () => Promise.reject('just text'),
    circular: () => circular,
    fine: () => 'fine',
  };
  await agentOf(world, 'worker', ({ content }) => outcomes[content]());
  const tasks = await Promise.all(Object.keys(outcomes).map((content) => world.ask('worker', content)));
  expect(tasks.map(({ state, error }) => `${state} ${error?.code}`)).toEqual([
    'rejected REJECTED',
    'failed EXECUTION_FAILED',
    'failed TOO_DEEP',
    'completed undefined',
  ]);
});

test('a name is served once, and stop ends the serving', async () => {
  const world = newWorld();
  await agentOf(world, 'worker');
  await expect(agentOf(world, 'Worker')).rejects.toMatchObject({ code: 'NAME_TAKEN' });
  expect((await world.json(['stop', 'worker'])).status).toBe('stopped');
  await agentOf(world, 'Worker', () => 'again');
  expect((await world.ask('worker', 'hello')).reply).toBe('again');
});
