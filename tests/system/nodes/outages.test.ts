import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startHubWith } from '../../support/own-hub.js';
import { agentOf, contents, gate } from '../../support/programs.js';
import { newWorld, ROOT } from '../../support/world.js';
import { findingsOf } from '../doctor/machine.js';
import { startLink, startNats } from './nats.mjs';
import { configure, ended, hubStatus, laptopAndBuild, newNode, nodeStatus, own } from './nodes.js';

const HOUR = 3_600_000;

test('a node that is cut off works on, and all that is owed arrives when it returns', async () => {
  const server = await startNats(own);
  const link = await startLink(own, server);
  const laptop = await newNode('laptop', link, { heartbeat: '200ms' });
  const build = await newNode('build', server, { heartbeat: '200ms' });
  const turn = gate();
  const near = await agentOf(laptop, 'near', () => 'near');
  const far = await agentOf(build, 'far', ({ content }) => (content === 'long' ? turn.opened : 'far'));
  await Promise.all([laptop.agent('build/far'), build.agent('laptop/near')]);
  const long = await laptop.send('far', 'long');
  await laptop.task(long.id, { state: 'working' });

  link.cut();
  turn.open('done meanwhile');
  await laptop.agent('build/far', { status: 'stopped', waitingFor: 'its node, build, to come back' });
  await nodeStatus(laptop, ({ connected }) => !connected);
  const [out, back] = [await laptop.send('far', 'out'), await build.send('near', 'back')];
  expect(await laptop.run(['send', 'far', 'waited', '--wait'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('stopped or offline'),
  });
  expect((await laptop.ask('near', 'local')).reply).toBe('near');
  expect((await laptop.run(['hub', 'status'])).stdout).toContain('cut off from NATS');

  link.heal();
  expect((await ended(laptop, long)).reply).toBe('done meanwhile');
  expect([(await ended(laptop, out)).reply, (await ended(build, back)).reply]).toEqual(['far', 'near']);
  await build.until(() => far.length === 3);
  expect([contents(far), contents(near)]).toEqual([
    ['long', 'out', 'waited'],
    ['local', 'back'],
  ]);
  await laptop.agent('build/far', { status: 'idle' });
});

/** A laptop, and a build server whose link can be cut. */
async function withCable() {
  const server = await startNats(own);
  const link = await startLink(own, server);
  const laptop = await newNode('laptop', server, { heartbeat: '200ms' });
  return { link, laptop, build: await newNode('build', link, { heartbeat: '200ms' }) };
}

const allSent = (world) => nodeStatus(world, ({ unsent }) => unsent === 0);

test('a task that was canceled while its node was away is never handed over', async () => {
  const { link, laptop, build } = await withCable();
  const far = await agentOf(build, 'far');
  await laptop.agent('build/far');
  link.cut();
  await nodeStatus(build, ({ connected }) => !connected);
  const regretted = await laptop.send('far', 'regretted');
  await allSent(laptop);
  await laptop.json(['cancel', regretted.id]);
  await allSent(laptop);
  const wanted = await laptop.send('far', 'wanted');

  link.heal();
  await ended(laptop, wanted);
  expect(contents(far)).toEqual(['wanted']);
});

test('the answers to a broadcast do not wait for a node that went away during its turn', async () => {
  const { link, laptop, build } = await withCable();
  const turn = gate();
  await agentOf(build, 'far', () => turn.opened, { groups: ['crew'] });
  await agentOf(laptop, 'near', () => 'from near', { groups: ['crew'] });
  const lead = await agentOf(laptop, 'lead', ({ content }) => (content === 'go' ? '@crew --response report' : ''));
  await laptop.agent('build/far');
  await laptop.send('lead', 'go');
  await laptop.event(({ type, task }) => type === 'task.delivered' && task.to === 'build/far');
  await laptop.event(({ type, task }) => type === 'task.finished' && task.to === 'near');

  link.cut();
  await laptop.until(() => lead.length === 2);
  turn.open('from far');
  link.heal();
  await laptop.until(() => lead.length === 3);
  expect(contents(lead)).toEqual(['go', 'from near', 'from far']);
});

test('a large message arrives over a slow link', async () => {
  const server = await startNats(own);
  const laptop = await newNode('laptop', await startLink(own, server, { uplink: 80_000 }));
  await agentOf(await newNode('build', server), 'far', ({ content }) => String(content.length));
  await laptop.agent('build/far');
  expect((await laptop.ask('far', 'x'.repeat(300_000))).reply).toBe('300000');
});

test('an answer reaches its agent, though it came before the agent was back at its hub', async () => {
  const { laptop, build } = await laptopAndBuild();
  const script = build.file(
    'asker.mjs',
    `const hub = await (await import(${JSON.stringify(join(ROOT, 'dist/index.js'))})).connect();
    await hub.serve({ name: 'asker' }, (_, { askSender }) => askSender('Which colour?'));`,
  );
  const program = spawn(process.execPath, [script], { env: build.environment(), cwd: build.work, stdio: 'inherit' });
  build.onClose(() => program.kill('SIGKILL'));
  await agentOf(build, 'later');
  await Promise.all([laptop.agent('build/asker'), laptop.agent('build/later')]);
  const task = await laptop.send('asker', 'paint');
  await laptop.task(task.id, { state: 'input-required' });
  program.kill('SIGSTOP');
  process.kill((await hubStatus(build)).pid, 'SIGKILL');
  await laptop.json(['reply', task.id, '青']);
  // Mail keeps its order, so the answer has been read once this has.
  await ended(laptop, await laptop.send('later', 'hello'));
  program.kill('SIGCONT');
  expect((await ended(laptop, task)).reply).toBe('青');
});

describe('a hub that runs without NATS for a while', () => {
  const restart = async (world, settings: string) => {
    writeFileSync(join(world.home, 'config.yaml'), settings);
    const { pid } = await hubStatus(world);
    process.kill(pid, 'SIGKILL');
    await world.json(['hub', 'start']);
  };
  const settingsOf = (world) => readFileSync(join(world.home, 'config.yaml'), 'utf8');

  test('tells of the results when it joins again', async () => {
    const { laptop, build } = await laptopAndBuild();
    const [turn, joined] = [gate(), settingsOf(build)];
    await agentOf(build, 'far', async (_, { artifact }) => {
      await turn.opened;
      for (const id of ['one', 'two']) artifact({ id, parts: [{ text: id }] });
      return 'done alone';
    });
    await laptop.agent('build/far');
    const task = await laptop.send('far', 'work');
    await laptop.task(task.id, { state: 'working' });
    await restart(build, joined.replace(/^nats:.*$/m, ''));
    turn.open();
    await ended(build, task);

    await restart(build, joined);
    expect((await ended(laptop, task)).reply).toBe('done alone');
    expect(await (await laptop.hub()).artifacts(task.id)).toMatchObject([{ id: 'one' }, { id: 'two' }]);
  });

  test('passes on what was canceled meanwhile', async () => {
    const { laptop, build } = await laptopAndBuild();
    const joined = settingsOf(laptop);
    await agentOf(build, 'far', (_, { signal }) => once(signal, 'abort'));
    await laptop.agent('build/far');
    const task = await laptop.send('far', 'work');
    await laptop.task(task.id, { state: 'working' });
    await restart(laptop, joined.replace(/^nats:.*$/m, ''));
    await laptop.json(['cancel', task.id]);

    await restart(laptop, joined);
    expect((await ended(build, task)).state).toBe('canceled');
  });
});

test('a hub that has joined before starts without NATS, and sends later', async () => {
  const { server, laptop, build } = await laptopAndBuild();
  await agentOf(build, 'far', () => 'far');
  await laptop.agent('build/far');
  await laptop.json(['hub', 'stop']);
  await server.kill();
  expect((await laptop.json(['hub', 'start'])).nats).toMatchObject({ connected: false });
  expect(await findingsOf(laptop, 'nats')).toMatchObject([{ status: 'warning' }]);
  const [task] = await laptop.json(['send', 'far', 'hello']);
  await server.start();
  expect((await ended(laptop, task)).reply).toBe('far');
});

test.each([HOUR, -HOUR])('a time to live holds when a clock is %d ms off', async (offset) => {
  const server = await startNats(own);
  const laptop = await newNode('laptop', server);
  const build = configure(newWorld(), 'build', server);
  const shifted = build.file('clock.cjs', `const { now } = Date; Date.now = () => now() + ${offset};`);
  await startHubWith(build, ['--require', shifted]);
  const far = await agentOf(build, 'far', () => 'in time');
  await laptop.agent('build/far', { status: 'idle' });

  expect((await laptop.ask('far', 'soon', { ttl: 300_000 })).reply).toBe('in time');
  await far.close();
  expect((await laptop.ask('far', 'late', { ttl: 100 })).error.code).toBe('EXPIRED');
});

test("a hub that takes over a node's name gets none of the old one's work", async () => {
  const { server, laptop, build } = await laptopAndBuild();
  const old = await agentOf(build, 'old');
  await laptop.agent('build/old');
  await old.close();
  const task = await laptop.send('old', 'never');
  await build.event(({ type }) => type === 'task.queued');
  await build.close();

  const heir = configure(newWorld(), 'build', server);
  expect((await heir.run(['hub', 'start'])).stderr).toContain('--take-name');
  await heir.json(['hub', 'start', '--take-name']);
  await agentOf(heir, 'new', () => 'new');
  expect((await ended(laptop, task)).error.code).toBe('OUTCOME_UNKNOWN');
  await laptop.agent('build/new');
  expect((await laptop.json(['list'])).map(({ name }) => name)).toEqual(['build/new']);
  expect((await laptop.ask('new', 'hi')).reply).toBe('new');
});
