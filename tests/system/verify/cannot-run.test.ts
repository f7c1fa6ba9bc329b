import { chmodSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { report } from '../../support/reports.js';
import { World } from '../../support/world.js';

const world = new World();
let reply = 'Done.';

beforeAll(async () => {
  const scripts = { test: 'exit 1', deep: 'no-such-runner' };
  world.file('work/package.json', JSON.stringify({ scripts }));
  world.file('work/.npmrc', 'update-notifier=false\n');
  world.file('work/plain.sh', 'true');
  chmodSync(world.file('work/calls.sh', '#!/bin/sh\nno-such-runner\n'), 0o700);
  await agentOf(world, 'worker', () => reply);
});
afterAll(() => world.close());

const inWork = (command: string) => `cd ${world.work}; ${command}`;

test.each([
  ['npm tset', 'tset'],
  ['npm run tset', 'tset'],
  ['git stauts', 'stauts'],
  ['node --tset', '--tset'],
  ['pytset -q', 'pytset'],
  ['CI=1 env pytset', 'pytset'],
  ['pytset | tail -1', 'pytset'],
  ['! rgg TODO', 'rgg'],
  ['./tset.sh', './tset.sh'],
  ['./plain.sh', './plain.sh'],
])('`%s` cannot run, says so, and does not go back to the agent', async (command, word) => {
  const task = await world.ask('worker', 'Fix the login', { checks: { require: [inWork(command)] } });
  expect(task).toMatchObject({ state: 'failed', attempts: 1, verification: { verdict: 'unverified' } });
  expect(task.error.data.original_output).toContain(`cannot run: "${word}"`);
});

test.each([
  ['npm test', 'Fix it'],
  ['npm run deep', 'Fix it'],
  ['./calls.sh', 'Fix it'],
  ['npm run lint', 'Add a Lint script'],
  ['./smoke.sh', 'Write a smoke test'],
  ['./smoke.sh | tail -1', 'Write smoke.sh'],
  ['./test.sh', 'テストを書いて'],
])('`%s` after %j is a failed requirement, which goes back', async (command, message) => {
  const task = await world.ask('worker', message, { checks: { require: [inWork(command)] } });
  expect(task).toMatchObject({ state: 'failed', attempts: 2, verification: { verdict: 'failed' } });
});

test('a program that the message names is still not for the agent to supply', async () => {
  expect((await world.ask('worker', 'Fix what pytset finds', { checks: { require: ['pytset'] } })).attempts).toBe(1);
});

test('a command that provides for a missing program passes', async () => {
  const task = await world.ask('worker', 'go', { checks: { require: ['pytset || true'] } });
  expect(task.verification.verdict).toBe('verified');
});

test.each([
  [{ check: 'no-such-program' }, report('{"exitCode": 0}')],
  [{ check: 'no-such-program' }, 'I could not run it.'],
  [{ check: 'sh -c no-such-program' }, report('{"exitCode": 0}')],
  [{ check: 'git stauts' }, report('{"exitCode": 0}')],
  [{ allow: ['no-such-program *'] }, report('{"a": 1}', { command: 'no-such-program 1' })],
])('%j that cannot run refutes nothing and costs no turn', async (checks, answer) => {
  reply = answer;
  const task = await world.ask('worker', 'go', { checks });
  expect(task).toMatchObject({ state: 'failed', attempts: 1, error: { data: { cannot_run: true } } });
  expect(task.verification.verdict).not.toBe('hallucination');
});

test('a requirement that is no shell command is refused before it is sent', async () => {
  const { code, stderr } = await world.run(['send', 'worker', 'go', '--require', 'npm test &&']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('cannot run')]);
});

test('the hook does not send a subagent back for a check that cannot run', async () => {
  const input = JSON.stringify({ hook_event_name: 'SubagentStop', last_assistant_message: report('{"a": 1}') });
  const { stdout } = await world.run(['verify', '--hook', '--check', 'no-such-program'], { input });
  expect(JSON.parse(stdout)).toEqual({ systemMessage: expect.stringContaining('there is no program') });
});
