import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliEnvironment } from '../../lab/cli.mjs';
import { newWorld } from '../../support/world.js';
import { openScript } from '../coding/script.js';
import { linkedPath } from '../doctor/machine.js';

const withClis = (world, ...clis) => ({ env: { ...world.env, PATH: linkedPath(world.dir, clis) } });
const seats = (agents) => agents.map(({ name, profile }) => `${name} ${profile}`);

test('without a coding CLI, writes a team that starts and answers', async () => {
  const world = newWorld();
  const options = withClis(world);
  expect((await world.run(['init'], options)).stdout).toContain('`synapse up` starts the team');
  expect(seats(await world.json(['up'], options))).toEqual(['shell shell', 'node node']);
  expect((await world.ask('node', '6 * 7')).reply).toBe('42');
});

test('with one CLI, writes two roles that reach its model', async () => {
  const world = newWorld();
  const script = await openScript();
  world.onClose(script.close);
  const lab = cliEnvironment('codex', { home: join(world.dir, 'user'), workdir: world.work, modelUrl: script.url });
  const options = { env: { ...lab, PATH: linkedPath(world.dir, ['codex']) } };
  await world.json(['init'], options);
  expect(seats(await world.json(['up'], options))).toEqual(['developer codex', 'reviewer codex']);
  await world.ask('reviewer', 'Who are you?');
  expect((await script.heard('Who are you?')).request).toContain('You review changes');
});

test('gives each installed CLI a role', async () => {
  const world = newWorld();
  const { file, agents } = await world.json(['init', 'a/b.yaml'], withClis(world, 'opencode', 'claude', 'gemini'));
  expect(file).toBe(join(world.work, 'a/b.yaml'));
  expect(seats(agents)).toEqual(['developer claude', 'reviewer gemini', 'tester opencode']);
});

test('never overwrites, nor writes through a link', async () => {
  const world = newWorld();
  const options = withClis(world);
  const mine = world.file('work/team.yaml', 'mine');
  symlinkSync('elsewhere', join(world.work, 'link.yaml'));
  for (const [file, cause] of [
    ['team.yaml', /CONFLICT: team.yaml exists/],
    ['link.yaml', /CONFLICT/],
    ['team.yaml/inside', /INVALID_FILE.*cannot be written/],
  ]) {
    expect(await world.run(['init', file], options)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  }
  expect([readFileSync(mine, 'utf8'), existsSync(join(world.work, 'elsewhere'))]).toEqual(['mine', false]);
});
