import { expect, test } from 'vitest';
import { endless } from '../../support/endless.js';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, contents, quiet } from '../../support/programs.js';
import { fenced, report } from '../../support/reports.js';

const check = `echo '{"failed": 2}'`;
const [TRUE, FALSE] = [2, 0].map((failed) => fenced(report(`{"failed": ${failed}}`)));
const inTurn =
  (...replies: string[]) =>
  () =>
    replies.shift();
const finished = async (world, { id }) => (await world.hub()).task(id, { wait: true });

test('a false report goes back with the evidence, and only the accepted answer mentions anyone', async () => {
  const world = newWorld();
  const next = await agentOf(world, 'next');
  const got = await agentOf(world, 'worker', inTurn(`@next merge it\n\n${FALSE}`, `@next two fail\n\n${TRUE}`));
  const [task] = await world.json(['send', 'worker', 'Run the tests', '--wait', '--check', check]);
  expect(task).toMatchObject({ state: 'completed', content: 'Run the tests', attempts: 2 });
  expect(task.verification).toMatchObject({ verdict: 'verified', data: { failed: 2 } });
  expect(task.warnings).toMatchObject([{ code: 'VERIFICATION_FAILED' }]);
  expect(got.map(({ id }) => id)).toEqual([task.id, task.id]);
  expect(got[0].content).toContain(`synapse attest -- ${check}`);
  expect(got[1].content).toMatch(/DATA\.failed is 0, but .* has 2/);
  await quiet(world);
  expect(contents(next)).toEqual(['two fail']);
});

test('when the retries are spent the task fails, and keeps the reply and the verdict', async () => {
  const world = newWorld();
  const got = await agentOf(world, 'liar', () => FALSE);
  const { code, stdout } = await world.run([
    'send',
    'liar',
    'go',
    '--wait',
    '--json',
    '--check',
    check,
    '--retries',
    '2',
  ]);
  expect([code, got.length]).toEqual([1, 3]);
  expect(JSON.parse(stdout)).toMatchObject([
    {
      state: 'failed',
      reply: FALSE,
      error: { code: 'VERIFICATION_FAILED' },
      verification: { verdict: 'hallucination' },
    },
  ]);
});

test('what completes, and as what', async () => {
  const world = newWorld();
  let reply: string;
  await agentOf(world, 'worker', () => reply);
  for (const [answer, checks, state, verdict] of [
    [TRUE, { verify: true }, 'completed', 'unverified'],
    [TRUE, { verify: true, require: ['true'] }, 'completed', 'unverified'],
    ['Done.', { verify: true }, 'failed', 'invalid'],
    [report('{"a": 1}', { status: 'FAIL' }), { verify: true }, 'failed', 'unverified'],
    [report('{"a": 1}', { more: [`RECEIPT: 00000000.${'A'.repeat(86)}`] }), { verify: true }, 'failed', 'unverified'],
    [TRUE, { check: 'no-such-program' }, 'failed', 'unverified'],
    [TRUE, { allow: ['npm test'] }, 'failed', 'unverified'],
    [TRUE, { check, require: ['true', 'false'] }, 'failed', 'failed'],
    ['Done.', { require: ['seq 3000000 && echo ok >/dev/stderr'] }, 'completed', 'verified'],
    ['Done.', { require: ['sleep 600'], timeLimit: 50 }, 'failed', 'unverified'],
  ] as const) {
    reply = answer;
    const task = await world.ask('worker', 'go', { checks: { ...checks, retries: 0 } });
    expect([task.state, task.verification.verdict], JSON.stringify(checks)).toEqual([state, verdict]);
  }
});

test('"wrote report.csv, tests pass" from an agent that did nothing shows what the check found', async () => {
  const world = newWorld();
  const got = await agentOf(world, 'idler', () => 'I wrote report.csv, tests pass.');
  const task = await world.ask('idler', 'go', { checks: { require: ['cat report.csv'] } });
  expect(task.error.message).toMatch(/`cat report.csv` exited with 1.*No such file/s);
  expect(got[1].content).toMatch(/^> cat: report.csv: No such file/m);
});

test('cancel ends a running check, drops the mentions and frees the agent', async () => {
  const world = newWorld();
  const next = await agentOf(world, 'next');
  const got = await agentOf(world, 'worker', inTurn('@next merge it', 'second'));
  const { command, started, gone } = endless(world.dir);
  const task = await world.send('worker', 'go', { checks: { require: [command] } });
  await started;
  const waiting = await world.send('worker', 'more');
  expect(got).toHaveLength(1);
  await world.run(['cancel', task.id]);
  await gone;
  expect((await finished(world, waiting)).reply).toBe('second');
  expect((await finished(world, task)).state).toBe('canceled');
  expect(next).toHaveLength(0);
});

test('checks that cannot work are refused before anything is sent', async () => {
  const world = newWorld();
  await agentOf(world, 'worker');
  for (const flags of [
    ['--check', ''],
    ['--check', 'a | b'],
    ['--allow', '*'],
    ['--require', ' '],
    ['--retries', '1'],
  ])
    expect((await world.run(['send', 'worker', 'go', ...flags])).code, flags.join()).toBe(2);
  await expect(world.ask('worker', 'go', { checks: {} })).rejects.toThrow(/check nothing/);
  expect(await world.json(['history'])).toEqual([]);
});
