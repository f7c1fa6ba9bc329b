import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isAlive } from '../../../src/system/processes.js';
import { cliEnvironment } from '../../lab/cli.mjs';
import { startModel } from '../../lab/model.mjs';
import { newWorld } from '../../support/world.js';
import { CLIS } from '../coding/script.js';
import { addHooks } from '../coding/user-setup.js';
import { linkedPath } from './machine.js';

const SIGNALS = ['start', 'ready', 'received', 'turn end', 'reply', 'ready again'];
const obedient = ({ prompt }) => ({ text: /probe[0-9a-f]{8}/.exec(prompt)?.[0] ?? 'Noted.' });

async function setUp(cli?: string, play: (request) => object = obedient) {
  const world = newWorld();
  const model = await startModel(play);
  world.onClose(model.close);
  const lab = cli && cliEnvironment(cli, { home: join(world.dir, 'user'), workdir: world.work, modelUrl: model.url });
  const TMPDIR = join(world.dir, 'tmp');
  mkdirSync(TMPDIR);
  const env = { ...world.env, ...lab, TMPDIR, PATH: linkedPath(world.dir, cli ? [cli] : []) };
  const leftovers = () => readdirSync(TMPDIR).filter((name) => name.startsWith('synapse-probe'));
  const probe = async (profile, { args = [], cwd = world.work } = {}) => {
    const { code, stdout, stderr } = await world.run(['doctor', '--json', '--probe', profile, ...args], { env, cwd });
    expect([stderr, leftovers(), existsSync(join(world.home, 'synapse.db'))]).toEqual(['', [], false]);
    const { findings } = JSON.parse(stdout);
    return { code, findings, faults: findings.filter(({ status }) => status !== 'ok') };
  };
  return { world, env, probe, leftovers, model };
}

test.each([...CLIS, 'shell', 'node'])('every signal of %s works', async (profile) => {
  const { probe } = await setUp(CLIS.find((cli) => cli === profile));
  const { code, findings, faults } = await probe(profile);
  expect([code, faults, findings.map(({ check }) => check)]).toEqual([0, [], SIGNALS]);
});

test('says that hooks are off', async () => {
  const { probe } = await setUp('claude');
  const { code, faults } = await probe('claude', { args: ['--', '--settings', '{"disableAllHooks":true}'] });
  expect([code, faults]).toMatchObject([1, [{ check: 'turn end', detail: expect.stringContaining('hooks') }]]);
});

test('names a key map that cannot be served, and a hook that refuses messages', async () => {
  const { world, probe, model } = await setUp('codex');
  const unbound = await probe('codex', { args: ['--', '-c', 'tui.keymap.chat.interrupt_turn=[]'] });
  expect([unbound.code, unbound.faults]).toMatchObject([
    1,
    [
      {
        detail: expect.stringMatching(/UNSUPPORTED_SETTING.*interrupt_turn/),
        advice: expect.stringContaining('setting'),
      },
    ],
  ]);
  addHooks('codex', join(world.dir, 'user'), { UserPromptSubmit: 'echo Not today. >&2; exit 2' });
  expect((await probe('codex')).faults).toMatchObject([
    { detail: expect.stringMatching(/HOOK_BLOCKED.*Not today/), advice: expect.stringContaining('hook') },
  ]);
  expect(model.turns).toEqual([]);
});

test('says that the key is refused', async () => {
  const { probe } = await setUp('codex', () => ({ status: 401, message: 'Incorrect API key provided' }));
  const { code, faults } = await probe('codex');
  expect([code, faults]).toMatchObject([1, [{ check: 'reply', detail: expect.stringContaining('AUTH_ERROR') }]]);
});

test('shows the dialog that a CLI waits at', async () => {
  const { world, probe, model } = await setUp('claude');
  const { faults } = await probe('claude', { cwd: join(world.dir, 'tmp') });
  expect(faults).toMatchObject([{ check: 'ready', detail: expect.stringMatching(/Its screen:.*trust/s) }]);
  expect(model.turns).toEqual([]);
});

test('shows why a program does not start, and a turn that does not end', async () => {
  const { world, probe } = await setUp();
  const profile = (script) =>
    world.file('own.yaml', JSON.stringify({ name: 'own', command: 'sh', args: ['-c', script], idle_regex: '^> $' }));
  expect((await probe(profile('echo no licence; exit 3'))).faults).toMatchObject([
    { check: 'start', detail: expect.stringMatching(/status 3.*no licence/s) },
  ]);
  const { code, faults } = await probe(profile('printf "> "; cat >/dev/null'), { args: ['--timeout', '1s'] });
  expect([code, faults]).toMatchObject([1, [{ advice: expect.stringContaining('idle_regex') }]]);
});

test('leaves nothing running when it is interrupted', async () => {
  const { world, env, leftovers } = await setUp();
  const script = `echo $$ > pid.new; mv pid.new pid; cat`;
  const profile = world.file(
    'mute.yaml',
    JSON.stringify({ name: 'mute', command: 'sh', args: ['-c', script], idle_regex: '^> $' }),
  );
  const { child, result } = world.spawn(['doctor', '--probe', profile], { env });
  const pidFile = join(world.work, 'pid');
  await vi.waitUntil(() => existsSync(pidFile), { timeout: 60_000 });
  child.kill('SIGINT');
  expect(await result).toMatchObject({ code: 1, stderr: expect.stringContaining('interrupted') });
  expect([isAlive(Number(readFileSync(pidFile, 'utf8'))), leftovers()]).toEqual([false, []]);
});
