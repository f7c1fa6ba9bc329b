import { expect, test } from 'vitest';
import { findingsOf } from '../doctor/machine.js';
import { startHubWith } from '../support/own-hub.js';
import { agentOf, contents, gate } from '../support/programs.js';
import { newWorld } from '../support/world.js';
import { startLink, startNats } from './nats.mjs';
import { configure, ended, laptopAndBuild, newNode, nodeStatus, own } from './nodes.js';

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
