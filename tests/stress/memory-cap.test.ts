// Each limit, with the hub's and the command's heap far smaller than the input. Sources that never end show that a
// refusal does not wait for the end.
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { startHubWith } from '../support/own-hub.js';
import { agentOf } from '../support/programs.js';
import { newWorld } from '../support/world.js';

const CAP = '--max-old-space-size=96';
const MIB = 1024 * 1024;

async function cappedWorld() {
  const world = newWorld();
  const hub = await startHubWith(world, [CAP]);
  const capped = { env: { ...world.env, NODE_OPTIONS: CAP } };
  const survived = async () => expect((await world.json(['hub', 'status'])).pid).toBe(hub.pid);
  return { world, capped, survived };
}

async function post(world, body: Iterable<string>) {
  const { socket } = await world.json(['hub', 'status']);
  return new Promise((resolve) => {
    const call = request({ socketPath: socket, method: 'POST', path: '/api/messages' }, ({ statusCode }) => {
      call.destroy();
      resolve(statusCode);
    });
    Readable.from(body).pipe(call.on('error', ({ code }) => resolve(code)));
  });
}

test('a message that never ends, or is nested a million deep, is refused', async () => {
  const { world, capped, survived } = await cappedWorld();
  const got = await agentOf(world, 'echo');
  for (const args of [
    ['send', 'echo', '--file', '/dev/zero'],
    ['verify', '/dev/zero'],
  ])
    expect((await world.run(args, capped)).stderr).toContain('TOO_LARGE');

  function* endless() {
    yield '{"target":"echo","content":"';
    for (;;) yield 'x'.repeat(65_536);
  }
  // The hub may hang up before the caller, who is still writing, has read its answer.
  expect([413, 'EPIPE', 'ECONNRESET']).toContain(await post(world, endless()));
  expect(await post(world, ['{"target":"echo","content":"x","metadata":', '['.repeat(MIB), ']'.repeat(MIB), '}'])).toBe(
    400,
  );
  await survived();
  expect(got).toHaveLength(0);
});

test('a reply of 200 MB is cut at 8 MiB', async () => {
  const { world, capped, survived } = await cappedWorld();
  const { hostPid } = await world.start('shell', [], capped);
  const { reply, warnings } = await world.ask('shell', `yes ${'x'.repeat(999)} | head -c 200000000`);
  expect(Buffer.byteLength(reply)).toBeGreaterThan(7 * MIB);
  expect(Buffer.byteLength(reply)).toBeLessThanOrEqual(8 * MIB);
  expect(warnings).toMatchObject([{ code: 'REPLY_CUT' }]);
  expect((await world.agent('shell')).hostPid).toBe(hostPid);
  await survived();
});

test('a mailbox holds 10,000 messages of 20 kB, and refuses the next', async () => {
  const { world, survived } = await cappedWorld();
  await (await agentOf(world, 'away')).close();
  const content = 'x'.repeat(20_000);
  const sender = async () => {
    for (let n = 0; n < 200; n++) await world.send('away', content);
  };
  await Promise.all(Array.from({ length: 50 }, sender));
  expect((await world.send('away', 'one more')).error.code).toBe('MAILBOX_FULL');
  expect((await world.agent('away')).queued).toBe(10_000);
  await survived();
});

test('a reply of 50,000 mentions halts its thread at 200 tasks', async () => {
  const { world, survived } = await cappedWorld();
  const got = await agentOf(world, 'echo');
  await agentOf(world, 'chatty', () => Array.from({ length: 50_000 }, (_, n) => `@echo number ${n}`).join('\n'));
  await world.ask('chatty', 'go');
  await world.event(({ type }) => type === 'thread.halted');
  await world.agent('echo', { status: 'idle', queued: 0 });
  expect(got).toHaveLength(200);
  await survived();
});
