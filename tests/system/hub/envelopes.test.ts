import { spawn } from 'node:child_process';
import { expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { newWorld, ROOT } from '../../support/world.js';

test('a report about nothing, and a broadcast update, are delivered as messages, but never to a shell', async () => {
  const world = newWorld();
  const hub = await world.hub();
  const listener = await agentOf(world, 'listener');
  await world.start('shell', ['--name', 'runner']);
  await hub.publish(
    { to: 'listener', type: 'RESULT_REPORT', correlationId: 'unknown', payload: 'news' },
    { wait: true },
  );
  const { tasks } = await hub.publish(
    { to: 'listener,runner', type: 'STATUS_UPDATE', payload: 'touch ran' },
    { wait: true },
  );
  expect(listener.map(({ type }) => type)).toEqual(['RESULT_REPORT', 'STATUS_UPDATE']);
  expect(tasks.map(({ state }) => state)).toEqual(['completed', 'rejected']);
});

test('an agent whose heartbeats stop is gone, and is back when it is heard again', async () => {
  const world = newWorld();
  await world.hub();
  const source = `const { connect } = await import('${ROOT}dist/index.js');
    await (await connect()).serve({ name: 'frozen', silenceMs: 1500 }, ({ content }) => content === 'hang' ? new Promise(() => {}) : 'alive');`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', source], {
    env: world.environment(),
    cwd: world.work,
  });
  world.onClose(() => child.kill('SIGKILL'));
  await world.agent('frozen', { status: 'idle' });
  const lost = await world.send('frozen', 'hang');
  await world.task(lost.id, { state: 'working' });

  child.kill('SIGSTOP');
  await world.agent('frozen', { status: 'stopped' });
  expect((await world.task(lost.id, {})).error.code).toBe('OUTCOME_UNKNOWN');
  const answer = world.ask('frozen', 'there?');
  child.kill('SIGCONT');
  expect((await answer).reply).toBe('alive');
});
