import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import WebSocket from 'ws';
import { access, call } from '../../support/http.js';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, contents, gate } from '../../support/programs.js';

test('a closed hub has let go of its socket, its ports and their connections', async () => {
  const world = newWorld();
  const { url, socket, headers } = await access(world);
  const events = new WebSocket(`${url}/api/events`, { headers });
  await once(events, 'open');
  await Promise.all([once(events, 'close'), world.stopHub()]);
  expect(existsSync(socket)).toBe(false);
  await expect(call(`${url}/healthz`)).rejects.toMatchObject({ code: 'ECONNREFUSED' });
});

test("closing ends no agent's run, and the next hub takes over its turn and the deadlines", async () => {
  const world = newWorld();
  const turn = gate();
  const worker = await agentOf(world, 'worker', () => turn.opened);
  const working = await world.task((await world.send('worker', 'work')).id, { state: 'working' });
  const expiring = await world.send('worker', 'too late', { options: { ttl: 200 } });
  await world.stopHub();
  await world.startHub();
  expect((await world.task(expiring.id, { state: 'failed' })).error.code).toBe('EXPIRED');
  turn.open('done');
  expect((await world.task(working.id, { state: 'completed' })).reply).toBe('done');
  expect(contents(worker)).toEqual(['work']);
});
