import { expect, test } from 'vitest';
import { connect } from '../../../dist/index.js';
import { agentOf, quiet } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

async function holder(world, name, ...flags) {
  const { token } = await world.json(['token', 'create', name, ...flags]);
  const { url } = await world.json(['hub', 'status']);
  const client = await connect({ url, token });
  world.onClose(() => client.close());
  const http = (path, method = 'GET', body?) =>
    fetch(url + path, { method, body: body && JSON.stringify(body), headers: { authorization: `Bearer ${token}` } });
  return Object.assign(client, { token, http });
}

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
