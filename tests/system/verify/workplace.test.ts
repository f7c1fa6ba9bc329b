// A check runs where the agent works.

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { endless } from '../../support/endless.js';
import { report } from '../../support/reports.js';
import { newWorld, ROOT } from '../../support/world.js';

const PASSWORD = 'made-up-password';
const DATABASE_URL = `postgres://app:${PASSWORD}@localhost/app`;
const NEEDS_IT = 'test -n "$DATABASE_URL"';

async function shellWithDatabase(world) {
  await world.run(['hub', 'start']);
  const tool = world.file('venv/bin/venv-tool', `#!/bin/sh\n${NEEDS_IT} && test -d "$VIRTUAL_ENV"\n`);
  chmodSync(tool, 0o700);
  const VIRTUAL_ENV = join(world.dir, 'venv');
  const env = { ...world.env, DATABASE_URL, VIRTUAL_ENV, PATH: `${dirname(tool)}:${world.env.PATH}` };
  return world.start('shell', [], { env });
}

/** Kills the hub during the first run of a check. The second run needs the agent's environment. */
async function crashDuringCheck(world, meanwhile: () => unknown) {
  const { command, started, gone } = endless(world.dir);
  const again = join(world.dir, 'again');
  const require = [`if test -f ${again}; then ${NEEDS_IT}; else ${command}; fi`];
  const task = await world.send('shell', 'true', { checks: { require } });
  await started;
  writeFileSync(again, '');
  const { pid } = await world.json(['hub', 'status']);
  await meanwhile();
  process.kill(pid, 'SIGKILL');
  await gone;
  return task;
}

test("a check has the agent's environment, present folder and authority, and no secret of it is stored", async () => {
  const world = newWorld();
  await shellWithDatabase(world);
  const ask = (line: string, checks: object) => world.ask('shell', line, { checks });
  expect((await ask('true', { require: ['venv-tool'] })).verification.verdict).toBe('verified');

  mkdirSync(join(world.work, 'package'));
  expect((await ask('cd package && touch made', { require: ['test -f made'] })).state).toBe('completed');
  const claim = world.file('claim', report(JSON.stringify({ stdout: `${world.dir}/venv\n` })));
  expect((await ask(`cat ${claim}`, { check: 'printenv VIRTUAL_ENV' })).verification.verdict).toBe('verified');

  expect((await ask('true', { require: ['synapse token create sneaked --agent shell'] })).error.message).toMatch(
    /FORBIDDEN/,
  );

  const { error } = await ask('true', { require: ['echo "cannot reach $DATABASE_URL"; false'] });
  expect(error.data.original_output).toContain('> cannot reach [DATABASE_URL]');
  const files = readdirSync(world.home, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  expect(paths).toContain(join(world.home, 'synapse.db'));
  expect(paths.filter((path) => readFileSync(path).includes(PASSWORD))).toEqual([]);
});

test('after a crash of the hub, a check waits for its agent to come back', async () => {
  const world = newWorld();
  const { hostPid } = await shellWithDatabase(world);
  const task = await crashDuringCheck(world, () => process.kill(hostPid, 'SIGSTOP'));
  await world.run(['hub', 'start']);
  process.kill(hostPid, 'SIGCONT');
  expect(await (await world.hub()).task(task.id, { wait: true })).toMatchObject({
    state: 'completed',
    verification: { verdict: 'verified' },
  });
});

test('a check whose agent has gone gives no verdict on the work', async () => {
  const world = newWorld();
  const { hostPid } = await shellWithDatabase(world);
  const task = await crashDuringCheck(world, () => process.kill(hostPid, 'SIGKILL'));
  await world.run(['hub', 'start']);
  expect(await (await world.hub()).task(task.id, { wait: true })).toMatchObject({
    state: 'failed',
    error: { message: expect.stringContaining('shell stopped'), data: { cannot_run: true } },
    verification: { verdict: 'unverified' },
  });
});

test('a program that leaves as soon as it has answered is still checked in its environment', async () => {
  const world = newWorld();
  await world.run(['hub', 'start']);
  const program = `
    const hub = await (await import(${JSON.stringify(join(ROOT, 'dist/index.js'))})).connect();
    const agent = await hub.serve({ name: 'once' }, () => void setImmediate(() => agent.close().then(() => hub.close())));
    await hub.route({ target: 'once', content: 'go', checks: { require: [${JSON.stringify(NEEDS_IT)}] } });`;
  execFileSync(process.execPath, ['--input-type=module', '-e', program], {
    env: world.environment({ ...world.env, DATABASE_URL }),
    timeout: 60_000,
  });
  const [{ id }] = await world.json(['history']);
  expect((await (await world.hub()).task(id, { wait: true })).verification.verdict).toBe('verified');
});

test('the hook checks in the folder that its event names', async () => {
  const world = newWorld();
  const cwd = dirname(world.file('worktree/count.json', '{"open": 3}'));
  const event = { hook_event_name: 'SubagentStop', cwd, last_assistant_message: report('{"open": 3}') };
  expect(await world.json(['verify', '--hook', '--check', 'cat count.json'], { input: JSON.stringify(event) })).toEqual(
    {},
  );
});

test('a secret stays hidden when it has several lines, or is escaped or cut', async () => {
  const world = newWorld();
  const lines = [1, 2, 3].map((n) => createHash('sha512').update(`line ${n}`).digest('base64'));
  const secrets = {
    PRIVATE_KEY: `-----BEGIN KEY-----\n${lines.join('\n')}\n-----END KEY-----`,
    API_TOKEN: 'ab12'.repeat(60),
  };
  await world.start('shell', [], { env: { ...world.env, ...secrets, KEY_FILE: `${world.work}/key.json` } });
  const claim = world.file('claim', report(JSON.stringify({ stdout: 'other' })));
  const tasks = [
    await world.ask('shell', 'true', { checks: { require: ['echo "$PRIVATE_KEY"; pwd; false'] } }),
    await world.ask('shell', `cat ${claim}`, { checks: { check: 'printenv PRIVATE_KEY' } }),
    await world.ask('shell', `cat ${claim}`, { checks: { check: 'printenv API_TOKEN' } }),
  ];
  expect(tasks.map(({ verification }) => verification.verdict)).toEqual(['failed', 'hallucination', 'hallucination']);
  for (const secret of [...lines, secrets.API_TOKEN]) expect(JSON.stringify(tasks)).not.toContain(secret.slice(0, 12));
  expect(tasks[0].error.data.original_output).toContain(`> [PRIVATE_KEY]\n> ${world.work}`);
});
