import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { newWorld, ROOT } from '../support/world.js';

const DEMO = `${ROOT}examples/demo/demo.mjs`;
const run = promisify(execFile);

test('without a terminal the demo prints a routed exchange, exits 0 and leaves nothing', async () => {
  const world = newWorld();
  const { stdout } = await run(process.execPath, [DEMO], { env: { ...world.env, TMPDIR: world.work } });
  expect(stdout).toMatch(
    /human → shell: .*@node[\s\S]*shell → node: [\s\S]*node → shell: .*\nshell answers: 答えは 42/,
  );
  expect(readdirSync(world.work)).toEqual([]);
  expect((await run('ps', ['axeww'], { maxBuffer: 1e8 })).stdout).not.toContain(`SYNAPSE_HOME=${world.work}`);
});

test('in a terminal it opens the first named profile, with the others behind it', async () => {
  const world = newWorld();
  const window = world.windowOf(process.execPath, [DEMO, 'shell', 'python'], {
    env: { ...world.env, TMPDIR: world.work },
  });
  await window.shows(/work [$#]/);
  window.type('synapse list\r');
  await window.shows(/python +idle/);
  window.type('exit\r');
  expect(await window.exited).toBe(0);
  expect(readdirSync(world.work)).toEqual([]);
});
