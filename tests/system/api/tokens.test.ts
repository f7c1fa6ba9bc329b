import { expect, test } from 'vitest';
import { agentOf, quiet } from '../../support/programs.js';
import { holder } from '../../support/token-holder.js';
import { newWorld } from '../../support/world.js';

test('its scope holds through other agents, and a shell takes nothing from it', async () => {
  const world = newWorld();
  await agentOf(world, 'public', ({ from }) => (from === 'partner' ? '@secret pass it on' : ''));
  const secret = await agentOf(world, 'secret');
  await world.start('shell');
  const partner = await holder(world, 'partner', '--agent', 'public', 'shell');
  await partner.ask('public', 'hi');
  expect((await quiet(world)).find(({ to }) => to === 'secret')).toMatchObject({
    state: 'rejected',
    error: { code: 'PERMISSION_DENIED' },
  });
  expect((await partner.ask('shell', 'touch ran')).state).toBe('rejected');
  expect(secret).toHaveLength(0);
});

test('a turn that the person added to keeps its reply from the holder', async () => {
  const world = newWorld();
  await world.startFake('fake');
  const partner = await holder(world, 'partner', '--agent', 'fake');
  const [{ id }] = (await partner.route({ target: 'fake', message: 'ask' })).tasks;
  await world.task(id, { state: 'input-required' });
  await expect(partner.reply(id, 'y')).rejects.toThrow('waits for the person');
  const window = world.window(['attach', 'fake']);
  await window.shows('[y/n]');
  window.type('private\r');
  expect(await partner.task(id, { wait: true })).toMatchObject({ state: 'completed', reply: null });
  expect((await world.task(id, {})).reply).toContain('private');
});
