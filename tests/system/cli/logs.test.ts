import { closeSync, existsSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { newWorld } from '../../support/world.js';

const FULL = 'an old line\n'.repeat(900_000);

test('the hub rotates every full log, keeps three old ones, and writers go on', async () => {
  const world = newWorld();
  const path = (name) => join(world.home, 'logs', name);
  const text = (name) => readFileSync(path(name), 'utf8');
  for (const name of ['hub.log', 'hosts.log']) world.file(`home/logs/${name}`, FULL);
  for (const age of [1, 2, 3]) world.file(`home/logs/hosts.log.${age}`, `age ${age}`);
  world.file('home/logs/bridges.log', 'short\n');
  // As a host holds it: open, for appending.
  const held = openSync(path('hosts.log'), 'a');
  world.onClose(() => closeSync(held));

  await world.json(['hub', 'start']);
  await vi.waitUntil(() => existsSync(path('hub.log.1')) && !existsSync(path('hosts.log.new')), { timeout: 60_000 });
  writeSync(held, 'a new line\n');
  expect(text('hosts.log')).toBe('a new line\n');
  expect(statSync(path('hosts.log.1')).size).toBe(FULL.length);
  expect([text('hosts.log.2'), text('hosts.log.3'), existsSync(path('hosts.log.4'))]).toEqual([
    'age 1',
    'age 2',
    false,
  ]);
  expect([text('bridges.log'), existsSync(path('bridges.log.1'))]).toEqual(['short\n', false]);

  await world.json(['hub', 'stop']);
  expect(text('hub.log')).toMatch(/^\{.*hub stopped/s);
});
