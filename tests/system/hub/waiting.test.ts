import { expect, test } from 'vitest';
import { agentOf, gate, quiet } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

test('an answer that comes while the hub is down goes to its waiter alone', async () => {
  const world = newWorld();
  const hub = await world.hub();
  const slow = gate();
  await agentOf(world, 'slow', () => slow.opened);
  const asker = await agentOf(world, 'asker', async () => (await hub.ask('slow', 'what?')).reply);
  const answer = world.ask('asker', 'go');
  await world.event(({ type, task }) => type === 'task.delivered' && task.to === 'slow');
  process.kill((await world.json(['hub', 'status'])).pid, 'SIGKILL');
  slow.open('42');
  expect((await answer).reply).toBe('42');
  await quiet(world);
  expect(asker).toHaveLength(1);
});
