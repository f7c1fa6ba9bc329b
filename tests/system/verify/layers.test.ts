import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check, DATA, GOOD, report } from '../../support/reports.js';
import { newWorld } from '../../support/world.js';

test('`synapse verify` exits by the verdict, falls back, and starts no hub', async () => {
  const world = newWorld();
  const verify = (input: string, ...flags: string[]) => world.run(['verify', ...flags], { input });
  expect(await world.json(['verify', world.file('good.md', GOOD), '--check', check])).toMatchObject({
    verdict: 'verified',
    status: 'SUCCESS',
    data: JSON.parse(DATA),
    source: 'agent',
    layers: ['format', 'integrity', 'external'].map((name) => ({ name, ok: true })),
  });
  expect(await verify(GOOD)).toMatchObject({ code: 1, stdout: expect.stringMatching(/^unverified/) });
  for (const [input, verdict] of [
    [report('{"number": 1}'), 'hallucination'],
    ['', 'invalid'],
  ]) {
    expect((await verify(input, '-', '--check', check)).code).toBe(1);
    const fallen = await world.json(['verify', '--check', check, '--fallback'], { input });
    expect(fallen).toMatchObject({ verdict, source: 'fallback', data: JSON.parse(DATA) });
  }
  expect((await verify('', 'missing.md')).code).toBe(2);
  expect((await verify('x'.repeat(9 << 20))).stderr).toMatch(/TOO_LARGE/);
  expect(existsSync(join(world.home, 'synapse.db'))).toBe(false);
});

test('the hook lets an admitted failure through, and refuses what is no event', async () => {
  const world = newWorld();
  const hook = (input: string) => world.run(['verify', '--hook', '--check', check], { input });
  const decision = async (answer: string) =>
    JSON.parse((await hook(JSON.stringify({ hook_event_name: 'SubagentStop', last_assistant_message: answer }))).stdout)
      .decision;
  expect(await decision(GOOD)).toBeUndefined();
  expect(await decision(report('{}', { status: 'FAIL' }))).toBeUndefined();
  expect(await decision('It is closed.')).toBe('block');
  expect((await hook(GOOD)).code).toBe(2);
});
