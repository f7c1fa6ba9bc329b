import { createPublicKey, verify } from 'node:crypto';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { startNats } from './nats.mjs';
import { knows, laptopAndBuild, newNode, own } from './nodes.js';

/** Each checker runs its checks in its own HOME. */
async function checkers(forB: object = {}) {
  const server = await startNats(own);
  const allow_checks = ['test -f *', 'cat count.json'];
  const laptop = await newNode('laptop', server);
  const [a, b, c] = [
    await newNode('a', server, { allow_checks }),
    await newNode('b', server, { allow_checks, ...forB }),
    await newNode('c', server),
  ];
  await knows(laptop, 'a', 'b', 'c');
  return { laptop, a, b, c };
}

test('a quorum of nodes passes a task, and each verdict is signed', async () => {
  const { laptop, a, b } = await checkers();
  for (const node of [a, b]) node.file('built', '');
  await agentOf(laptop, 'worker', () => 'Done.');
  const [task] = await laptop.json([
    'send',
    'worker',
    'build',
    '--wait',
    '--require',
    'test -f built',
    '--check-on',
    'a,B,c',
  ]);
  expect(task).toMatchObject({ state: 'completed', verification: { verdict: 'verified' } });
  const passed = task.verification.verdicts.filter(({ verdict }) => verdict === 'verified');
  expect(passed.map(({ node }) => node).sort()).toEqual(['a', 'b']);
  for (const { node, digest, verdict, cause, publicKey, signature } of task.verification.verdicts) {
    const key = createPublicKey({ key: Buffer.from(publicKey, 'base64url'), format: 'der', type: 'spki' });
    const statement = Buffer.from(JSON.stringify(['synapse verdict', node, digest, verdict, cause]));
    expect(verify(null, statement, key, Buffer.from(signature, 'base64url'))).toBe(true);
  }
});

test('a failed check goes back to the agent; a node that refuses or is away fails the task at once', async () => {
  const { laptop, a, b } = await checkers({ checks_from: ['a'] });
  const worker = await agentOf(laptop, 'worker', ({ content }) => {
    if (content.includes('did not pass')) a.file('built', '');
    return 'Done.';
  });
  const ask = (...checkOn) => laptop.ask('worker', 'build', { checks: { require: ['test -f built'], checkOn } });
  expect((await ask('a')).state).toBe('completed');
  expect(worker).toHaveLength(2);

  const causeAt = async (node) => (await ask(node)).error.data.original_output;
  expect(await causeAt('b')).toContain('b: The node b takes no checks from laptop.');
  expect(await causeAt('c')).toContain('is not in the nats.allow_checks of the node c');
  await b.json(['hub', 'stop']);
  expect(await causeAt('b')).toMatch(/b: It (is offline|went away)/);
  expect(worker).toHaveLength(5);
  await expect(ask('nowhere')).rejects.toThrow('There is no node "nowhere"');
});

test('a failed requirement and a command that cannot run are told apart across nodes', async () => {
  const { laptop, build } = await laptopAndBuild({ allow_checks: ['false', 'pytset'] });
  await agentOf(laptop, 'near', () => 'Done.');
  await agentOf(build, 'far', () => 'Done.');
  await laptop.agent('build/far');
  for (const [to, checkOn] of [['near', ['build']], ['far']]) {
    const ask = (command) => laptop.ask(to, 'go', { checks: { require: [command], checkOn } });
    expect(await ask('false')).toMatchObject({ state: 'failed', verification: { verdict: 'failed' } });
    expect(await ask('pytset')).toMatchObject({
      attempts: 1,
      error: { data: { cannot_run: true, original_output: expect.stringContaining('cannot run: "pytset"') } },
      verification: { verdict: 'unverified' },
    });
  }
});

test('verify has a report checked elsewhere', async () => {
  const { laptop, a, b } = await checkers();
  a.file('count.json', '{"open":3}');
  b.file('count.json', '{"open":4}');
  laptop.file('work/count.json', '{"open":3}');
  const { stdout: input } = await laptop.run(['attest', '--', 'cat', 'count.json']);
  const check = (...flags) => laptop.run(['verify', '--allow', 'cat count.json', ...flags], { input });
  expect(await check('--check-on', 'a,b', '--quorum', '1')).toMatchObject({ code: 0 });
  expect(await check('--check-on', 'a,b')).toMatchObject({ code: 1, stdout: expect.stringMatching(/^hallucination/) });
  expect((await check('--check-on', 'a', '--quorum', '2')).stderr).toContain('A quorum of 2');
});

test("the checks of another node's agent stay within that node's allow list", async () => {
  const { laptop, build } = await laptopAndBuild({ allow_checks: ['true *'] });
  await agentOf(build, 'worker', () => 'Done.');
  await laptop.agent('build/worker');
  const file = join(build.dir, 'touched');
  const ask = (command) => laptop.ask('worker', 'go', { checks: { require: [command] } });
  expect((await ask('true x')).verification.verdict).toBe('verified');
  for (const command of [`touch ${file}`, `true x; touch ${file}`, `true "$(touch ${file})"`])
    expect((await ask(command)).error.code).toBe('PERMISSION_DENIED');
  // To a shell, this would be two commands.
  const script = build.file('script', `#!/bin/sh\ntouch ${file}`);
  chmodSync(script, 0o755);
  expect((await ask(`true\n${script}`)).state).toBe('completed');
  expect(existsSync(file)).toBe(false);
});
