import { describe, expect, test } from 'vitest';
import { webhook } from '../../support/a2a.js';
import { ALLOWED, completed, pushTo, stateOf, withEcho } from '../../support/push.js';
import { newWorld } from '../../support/world.js';

const open = (config = ALLOWED) => withEcho(newWorld(config));

test('what was not delivered survives the death of the hub', async () => {
  const { world, a2a } = await open(ALLOWED.replace('10ms', '1h'));
  let up = false;
  const hook = await webhook(() => (up ? 200 : 503));
  await a2a.send('pong', {}, pushTo(hook.url));
  await hook.until(() => true);
  up = true;
  process.kill((await world.json(['hub', 'status'])).pid, 'SIGKILL');
  expect((await hook.until(completed)).map(stateOf)).toEqual(['WORKING', 'WORKING', 'pong', 'COMPLETED']);
});

describe('the guard', () => {
  test('a push_allow that cannot be read stops the hub from starting', async () => {
    const { code, stderr } = await newWorld('push_allow: ["10.0.0.0/99"]\n').run(['hub', 'start']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('"10.0.0.0/99" is not')]);
  });
});
