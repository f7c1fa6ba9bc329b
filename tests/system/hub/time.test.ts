// Timeouts, and processes that stand still.
import { spawn } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { completion } from '../../lab/services.mjs';
import { agentOf, contents, gate } from '../../support/programs.js';
import { newWorld, ROOT } from '../../support/world.js';
import { sdkServer } from '../a2a/sdk-server.js';
import { modelWorld, never } from '../model/support.js';

function suspend(world, pid: number) {
  process.kill(pid, 'SIGSTOP');
  let suspended = true;
  const resume = () => {
    if (suspended) process.kill(pid, 'SIGCONT');
    suspended = false;
  };
  world.onClose(resume);
  return resume;
}

describe('a timeout interrupts the turn', () => {
  test('of a shell', async () => {
    const world = newWorld();
    await world.start('shell');
    const late = await world.run(['send', 'shell', 'sleep 600', '--timeout', '1s', '--wait']);
    expect(late).toMatchObject({ code: 1, stderr: expect.stringContaining('TIMEOUT') });
    expect((await world.ask('shell', 'echo next')).reply).toBe('next');
  });

  test('of a model, whose request is dropped', async () => {
    const { world, start } = await modelWorld((text) => (text === 'think' ? never() : completion({ content: 'ok' })));
    await start('concurrency: 1');
    expect((await world.ask('gpt5', 'think', { timeout: 500 })).error.code).toBe('TIMEOUT');
    await world.agent('gpt5', { status: 'idle' });
    expect((await world.ask('gpt5', 'next')).reply).toBe('ok');
  });

  test('of a remote agent, which is asked to cancel', async () => {
    const remote = await sdkServer();
    const world = newWorld();
    await world.json(['add', 'far', '--a2a', remote.url]);
    await world.ask('far', 'hello');
    const [, task] = await Promise.all([remote.canceled(), world.ask('far', 'hang', { timeout: 2000 })]);
    expect(task.error.code).toBe('TIMEOUT');
  });
});

describe('time in which Synapse stood still is not held against an agent', () => {
  test('when the hub is suspended, which `list` says', async () => {
    const world = newWorld();
    const turn = gate();
    await agentOf(world, 'worker', () => turn.opened, { silenceMs: 3000 });
    const { pid } = await world.json(['hub', 'status']);
    const { id } = await world.send('worker', 'work', { options: { timeout: 5000 } });
    await world.task(id, { state: 'working' });
    const resume = suspend(world, pid);
    turn.open('done');
    // It gives up after twice the timeout.
    expect(await world.run(['list'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`HUB_SILENT: The hub does not answer.*kill -CONT ${pid}`),
    });
    resume();
    expect(await (await world.hub()).task(id, { wait: true })).toMatchObject({ state: 'completed', reply: 'done' });
  });

  test('when every process is, as in a laptop that sleeps', async () => {
    const world = newWorld();
    const program = `import { connect } from ${JSON.stringify(`${ROOT}dist/index.js`)};
      import { once } from 'node:events';
      const work = () => once(process.stdin, 'data').then(() => 'done');
      await (await connect()).serve({ name: 'worker', silenceMs: 3000 }, work);`;
    const { pid } = await world.json(['hub', 'start']);
    const worker = spawn(process.execPath, [world.file('worker.mjs', program)], { env: world.environment() });
    world.onClose(() => worker.kill('SIGKILL'));
    await world.agent('worker', { status: 'idle' });
    const { id } = await world.send('worker', 'work', { options: { timeout: 5000 } });
    await world.task(id, { state: 'working' });

    const [wakeHub, wakeWorker] = [suspend(world, pid), suspend(world, worker.pid)];
    await delay(6000);
    // The hub wakes first, and looks at its clocks before the worker can say anything.
    wakeHub();
    expect((await (await world.hub()).task(id)).state).toBe('working');
    wakeWorker();
    worker.stdin.write('go\n');
    expect(await (await world.hub()).task(id, { wait: true })).toMatchObject({ state: 'completed', reply: 'done' });
  });

  test('when the hub was stopped, and the answer comes back with the agent', async () => {
    const world = newWorld();
    const turn = gate();
    const worker = await agentOf(world, 'worker', () => turn.opened);
    const { id } = await world.send('worker', 'work', { options: { timeout: 5000 } });
    const { deliveredAt } = await world.task(id, { state: 'working' });
    const { pid } = await world.json(['hub', 'status']);
    process.kill(pid, 'SIGTERM');
    await world.logged(/hub stopped/);
    turn.open('done');
    await delay(Date.parse(deliveredAt) + 5000 - Date.now());
    await world.json(['hub', 'start']);
    expect(await (await world.hub()).task(id, { wait: true })).toMatchObject({ state: 'completed', reply: 'done' });
    expect(contents(worker)).toEqual(['work']);
  });
});
