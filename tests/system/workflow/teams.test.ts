import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';
import { repository } from './repository.js';

const TEAM = `name: my.team
agents:
  - { name: 00, profile: shell, unit: build, groups: [night] }
  - { name: 設計, profile: shell, unit: build }
  - { name: solo, profile: shell }
`;

test('up is safe to run twice, lays out a window for each unit, and down stops only the team', async () => {
  const world = newWorld();
  world.file('work/team.yaml', `\ufeff${TEAM.replaceAll('\n', '\r\n')}`);
  const env = { ...world.env, TMUX_TMPDIR: world.dir };
  const tmux = (...args: string[]) => spawnSync('tmux', ['-u', ...args], { env, encoding: 'utf8' }).stdout.trim();
  world.onClose(() => tmux('kill-server'));
  await world.start('shell', ['--name', 'other']);

  const first = await world.json(['up', '--tmux'], { env });
  expect(first).toMatchObject([{ name: '00', unit: 'build', groups: ['night'] }, { name: '設計' }, { name: 'solo' }]);
  const again = await world.json(['up', '--tmux'], { env });
  expect(again.map(({ pid }) => pid)).toEqual(first.map(({ pid }) => pid));
  const windows = tmux('list-windows', '-t', 'synapse-my-team', '-F', '#{window_name} #{window_panes}');
  expect(windows).toBe('build 2\nagents 1');

  expect(await world.json(['down'])).toHaveLength(3);
  expect((await world.json(['list'])).filter(({ status }) => status !== 'stopped')).toMatchObject([{ name: 'other' }]);
});

test('a worktree keeps uncommitted work, and comes back from its branch when its folder is deleted', async () => {
  const world = newWorld();
  const git = repository(world, { 'team.yaml': 'agents: [{ name: a, profile: shell, worktree: true }]' });
  const [{ cwd }] = await world.json(['up']);
  writeFileSync(join(cwd, 'draft'), 'mine');
  await world.json(['down']);
  expect(await world.json(['up'])).toMatchObject([{ cwd, project: world.work }]);
  expect(readFileSync(join(cwd, 'draft'), 'utf8')).toBe('mine');
  expect(git('status', '--porcelain')).toBe('');

  git('-C', cwd, 'add', 'draft');
  git('-C', cwd, 'commit', '-m', 'Draft');
  await world.json(['down']);
  rmSync(cwd, { recursive: true });
  await world.json(['up']);
  expect(readFileSync(join(cwd, 'draft'), 'utf8')).toBe('mine');
});

test.each([
  ['{ name: b, profile: shel }', 'Did you mean shell'],
  ['{ name: b, profile: ../lost.yaml }', '"no-such-program" was not found'],
  ['{ name: A, profile: shell }', 'used twice'],
  ['{ name: all, profile: shell }', 'reserved'],
  ['{ name: b, profile: shell, group: x }', 'did you mean "groups"'],
  ['{ name: b, profile: shell, cwd: nowhere }', 'is not a folder'],
  ['{ name: b, profile: shell, worktree: true }', 'needs a git repository'],
  ['{ name: b, profile: shell, instructions: Be brief }', 'only a coding CLI'],
])('the agent %s is refused with its line before anything starts', async (agent, cause) => {
  const world = newWorld();
  world.file('lost.yaml', 'name: lost\ncommand: no-such-program');
  world.file('work/team.yaml', `agents:\n  - { name: a, profile: shell }\n  - ${agent}\n`);
  const { code, stderr } = await world.run(['up']);
  expect(stderr).toContain('team.yaml:3: ');
  expect(stderr).toContain(cause);
  expect(code).toBe(2);
  expect(existsSync(join(world.home, 'synapse.db'))).toBe(false);
});
