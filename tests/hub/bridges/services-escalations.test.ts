import { expect, it, vi } from 'vitest';
import { forwardEscalations } from '../../../src/bridges/services/index.js';
import { HubConnection } from '../../../src/client/connection.js';
import { Home } from '../../../src/system/home.js';
import { startLine } from '../../lab/services.mjs';
import { newWorld } from '../../support/hub-world.js';

async function setUp() {
  const world = newWorld();
  const line = await startLine();
  world.onClose(line.close);
  const hub = await world.hub();
  /** Returns what ends the forwarding. */
  const forward = (env = line.env) => {
    const connection = new HubConnection({ home: new Home(world.home) }, {});
    const done = forwardEscalations(connection, { env });
    world.onClose(() => connection.close());
    return () => Promise.all([done, connection.close()]);
  };
  const pushed = async (count: number) => {
    await line.until(() => line.pushes.length >= count);
    return line.pushes.flatMap(({ texts }) => texts);
  };
  return { world, hub, line, forward, pushed };
}

it('pushes what is open and what follows, once, also after a restart', async () => {
  const { world, hub, forward, pushed } = await setUp();
  await hub.serve({ name: 'worker' }, () => 'done');
  await hub.reply((await world.send('human', 'settled')).id, 'yes');
  const early = await world.send('human', 'early');
  const stop = forward();
  expect(await pushed(1)).toEqual([`[Synapse] human:\nearly\n\nAnswer: synapse reply ${early.id} <text>`]);

  await world.ask('worker', 'not for the person');
  await hub.publish({ to: 'human', type: 'STATUS_UPDATE', payload: 'progress' });
  await hub.publish({ type: 'ESCALATION', payload: 'help' });
  await pushed(2);
  await stop();

  const long = await world.send('human', '長'.repeat(100_000));
  forward();
  const [, escalation, cut, ...more] = await pushed(3);
  expect(escalation).toContain('help');
  expect(cut).toContain(`長…\n\nAll of it: synapse task ${long.id}`);
  expect(more).toEqual([]);
});

it('waits out a rate limit, and goes on after a refusal', async () => {
  const { world, line, forward, pushed } = await setUp();
  const told = vi.spyOn(console, 'error').mockImplementation(() => {});
  world.onClose(() => told.mockRestore());
  line.faults.push({ status: 400, body: { message: 'No.' } }, { status: 429, body: { message: 'Later.' } });
  const refused = await world.send('human', 'refused');
  for (const content of ['first', 'second']) await world.send('human', content);
  forward();
  expect((await pushed(2)).map((text) => text.split('\n')[1])).toEqual(['first', 'second']);
  expect(told.mock.calls[0][0]).toContain(`Task ${refused.id} did not reach LINE`);
});

it('refuses to start without a recipient', async () => {
  const { line, forward } = await setUp();
  await expect(forward({ ...line.env, LINE_TO: '' })()).rejects.toThrow('LINE_TO');
});
