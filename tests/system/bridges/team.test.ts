import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';
import { Mailroom, question } from './support.js';

const AGENTS = 'agents: [{ name: ops, profile: shell, accept: inbox }]\n';

test("up starts a team's bridge once, after its agents, and down stops it", async () => {
  const world = newWorld();
  const room = new Mailroom(world);
  const team = world.file('team.yaml', `${AGENTS}bridge: { dir: bridge, zmq: 'tcp://127.0.0.1:*', poll: 1h }\n`);
  world.onClose(() => world.run(['down', team]));
  room.drop('early.json', question('ops', 'echo $((6 * 7))'));
  expect(await world.run(['up', team])).toMatchObject({ code: 0, stderr: expect.stringContaining('now answers') });
  expect(await room.answerTo('early.json')).toMatchObject({ sender: 'ops', answer: '42' });
  expect(existsSync(join(world.home, 'zmq-token'))).toBe(true);
  const short = world.file('short.yaml', `${AGENTS}bridge: bridge\n`);
  expect(await world.run(['up', short])).toMatchObject({ code: 0, stderr: expect.stringContaining('already answers') });

  expect((await world.run(['down', team])).stderr).toContain('Stopped the bridge');
  const own = await room.open();
  expect(await world.run(['down', team])).toMatchObject({ code: 0, stderr: '' });
  expect((await own.kill('SIGTERM')).code).toBe(0);
});

test('a fault in the bridge is told with its line, before anything starts', async () => {
  const world = newWorld();
  const team = world.file('team.yaml', `${AGENTS}bridge: { dir: bridge, zmq: 'tcp://0.0.0.0:5555' }\n`);
  expect(await world.run(['up', team])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/2.*bridge.*loopback/),
  });
  expect(await world.json(['list'])).toEqual([]);
});
