// Unchecked, each of these would run for minutes or for ever.
import { expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';

const BACKTRACKING = '^(a+)+$';
const WIDE = 'a.{999}b.{999}c';

test("a profile's slow patterns hold up neither the hub nor the terminal", async () => {
  const world = newWorld();
  const yaml = `error_detection: { additional_patterns: [{ pattern: '${WIDE}', code: MINE }] }`;
  await world.startFake('wordy', { yaml });
  const word = Array.from({ length: 3000 }, (_, n) => 'ab'[((n * n) % 1009) & 1]).join('');
  const task = await world.ask('wordy', `lines abc${word} 1000`);
  expect(task).toMatchObject({ state: 'completed', warnings: [{ code: 'SLOW_PATTERN' }] });

  const window = world.window([world.fakeProfile('fake', [], `dialog_regex: '${BACKTRACKING}|${WIDE}'`)]);
  await world.agent('fake', { status: 'idle' });
  expect((await world.ask('fake', `say ${'a'.repeat(3000)}!`)).state).toBe('completed');
  window.type('typed afterwards\r');
  await window.shows('got: typed afterwards');
});

test('a pattern that is too large to compile is refused with the profile', async () => {
  const world = newWorld();
  const { code, stderr } = await world.run([
    'start',
    world.fakeProfile('fake', [], `busy_regex: '${'a'.repeat(10_001)}'`),
  ]);
  expect(code).toBe(2);
  expect(stderr).toContain('longer than 10000 characters');
});
