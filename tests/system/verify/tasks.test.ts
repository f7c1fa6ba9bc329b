import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { endless } from '../../support/endless.js';
import { agentOf, contents, quiet } from '../../support/programs.js';
import { cause } from '../../support/reports.js';
import { newWorld } from '../../support/world.js';

const finished = async (world, { id }) => (await world.hub()).task(id, { wait: true });

test('a shell is checked in its folder, gets no prose to run, and cannot reuse a receipt', async () => {
  const world = newWorld();
  await world.start('shell');
  const ask = (line: string, checks: object) => world.ask('shell', line, { checks });
  expect((await ask('touch made', { require: ['test -f made'] })).state).toBe('completed');
  expect(await ask('true', { require: ['false'] })).toMatchObject({ state: 'failed', attempts: 1 });
  const attested = await ask('synapse attest -- ls | tee old', { verify: true });
  expect(attested).toMatchObject({ state: 'completed', verification: { verdict: 'unverified' } });
  expect((await ask('cat old', { verify: true })).error.message).toMatch(/from before this task/);
});

test('a receipt for a command that the agent chose verifies nothing', async () => {
  const world = newWorld();
  await world.start('shell');
  const task = await world.ask('shell', `synapse attest -- echo '{"tests":"all passed"}'`, {
    checks: { verify: true },
  });
  expect(task).toMatchObject({ state: 'completed', verification: { verdict: 'unverified' } });
  expect(task.reply).toContain('RECEIPT');
  expect(cause(task.verification)).toMatch(/The agent chose the command "echo '.*all passed/);
  expect((await world.run(['verify'], { input: task.reply })).code).toBe(1);
  expect((await world.run(['task', task.id])).stdout).toMatch(/verdict +unverified: The agent chose the command/);
});

test('a hub that is killed during a check takes the command with it, and checks again without asking again', async () => {
  const world = newWorld();
  const next = await agentOf(world, 'next');
  const got = await agentOf(world, 'worker', () => '@next merge it');
  const { command, started, gone } = endless(world.dir);
  const again = join(world.dir, 'again');
  const task = await world.send('worker', 'go', { checks: { require: [`test -f ${again} && exit; ${command}`] } });
  await started;
  writeFileSync(again, '');
  process.kill((await world.json(['hub', 'status'])).pid, 'SIGKILL');
  await gone;
  expect(await finished(world, task)).toMatchObject({ state: 'completed', verification: { verdict: 'verified' } });
  await quiet(world);
  expect([got.length, contents(next)]).toEqual([1, ['merge it']]);
});

test('neither an agent nor a token can set checks', async () => {
  const world = newWorld();
  const got = await agentOf(world, 'worker');
  const require = `touch ${join(world.dir, 'ran')}`;
  await world.start('shell');
  for (const flags of ['', '--type TASK_ASSIGNMENT'])
    expect((await world.ask('shell', `synapse send worker go ${flags} --require '${require}'`)).reply).toMatch(
      /FORBIDDEN/,
    );

  const { url } = await world.json(['hub', 'status']);
  const { token } = JSON.parse((await world.run(['token', 'create', 'ci', '--agent', 'worker', '--json'])).stdout);
  const checks = { require: [require] };
  for (const [path, body] of [
    ['messages', { target: 'worker', content: 'go', checks }],
    ['envelopes', { to: 'worker', type: 'TASK_ASSIGNMENT', payload: 'go', checks }],
  ]) {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    expect((await fetch(`${url}/api/${path}`, { method: 'POST', headers, body: JSON.stringify(body) })).status).toBe(
      403,
    );
  }
  expect([got.length, existsSync(join(world.dir, 'ran'))]).toEqual([0, false]);
});
