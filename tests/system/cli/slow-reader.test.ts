import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { newWorld, SYNAPSE } from '../../support/world.js';

test('`watch --json` waits for a reader that has stalled, and loses nothing', async () => {
  const world = newWorld();
  await agentOf(world, 'worker');
  // The events are several times what this heap holds.
  const args = ['--max-old-space-size=64', SYNAPSE, 'watch', '--json'];
  const watch = spawn(process.execPath, args, { env: world.environment() });
  world.onClose(() => watch.kill('SIGKILL'));
  await once(watch.stderr, 'data');
  const sent = [];
  for (let n = 0; n < 100; n++) sent.push((await world.ask('worker', 'x'.repeat(700_000))).id);

  const seen = [];
  for await (const line of createInterface(watch.stdout)) {
    const { type, task } = JSON.parse(line);
    if (type === 'task.finished' && seen.push(task.id) === sent.length) break;
  }
  expect(seen).toEqual(sent);
});
