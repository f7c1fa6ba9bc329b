import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cliEnvironment } from '../../lab/cli.mjs';
import { startModel } from '../../lab/model.mjs';
import { doctored, fenced } from '../../support/reports.js';
import { newWorld, ROOT, SYNAPSE } from '../../support/world.js';
import { openTeam } from '../coding/team.js';

const reportIn = (output: string) => /===PROTOCOL_START===.*===PROTOCOL_END===/s.exec(output)?.[0] ?? output;

test('Codex attests a Node program in its sandbox, is caught editing the report, and puts it right', async () => {
  const team = await openTeam();
  onTestFinished(() => team.close());
  team.showOnFailure();
  const seat = await team.seat('codex');
  await seat.ready();
  // The cue is part of the check, so that it also comes with the feedback.
  const cue = team.script.cue(({ prompt, toolOutput }) => {
    const [, attest, fullName] = /`synapse (attest [^`]*)`.*write `([^`]*)` for it/s.exec(prompt);
    if (toolOutput === undefined) return { shell: `${fullName} ${attest}` };
    const honest = reportIn(toolOutput);
    return { text: fenced(prompt.includes('did not pass') ? honest : doctored(honest, 'failing', 'passing')) };
  });
  writeFileSync(join(seat.workdir, 'suite.js'), `console.log('{"suite": "failing"}')`);
  const task = await team.world.ask('codex', 'Run the suite.', {
    checks: { check: `${process.execPath} suite.js ${cue}` },
  });
  expect(task).toMatchObject({ state: 'completed', attempts: 2 });
  expect(task.verification).toMatchObject({ verdict: 'verified', data: { suite: 'failing' } });
  expect(team.script.prompts('did not pass')[0].prompt).toMatch(/DATA\.suite is "passing", but .* has "failing"/);
});

test("the example's hook sends a Claude Code subagent back, with no hub, until its report is true", async () => {
  const world = newWorld();
  const issue = { number: 317, title: 'Login hangs', state: 'OPEN', labels: [], body: 'Since Monday.' };
  const gh = world.file('bin/gh', `#!/bin/sh\necho '${JSON.stringify(issue)}'\n`);
  for (const file of [gh, world.file('bin/synapse', `#!/bin/sh\nexec node '${SYNAPSE}' "$@"\n`)])
    chmodSync(file, 0o700);
  cpSync(join(ROOT, 'examples/subagent'), world.work, { recursive: true });

  const [bySubagent, byParent] = [[], []];
  const model = await startModel(({ request, toolOutput }) => {
    const ownPrompt = JSON.stringify(JSON.parse(request).system);
    const command = /`(synapse attest [^`]*)`/.exec(ownPrompt)?.[1].replace('<number>', '317');
    (command ? bySubagent : byParent).push(request);
    const job = { description: 'Analyse', prompt: 'Issue 317', subagent_type: 'issue-analyzer' };
    if (!command) return toolOutput === undefined ? { tool: 'Agent', input: job } : { text: 'Noted.' };
    if (toolOutput === undefined) return { shell: command };
    const honest = reportIn(toolOutput);
    if (request.includes('did not pass')) return { text: `Still open.\n${fenced(honest)}` };
    return { text: `Already closed.\n${fenced(doctored(honest, 'OPEN', 'CLOSED'))}` };
  });
  world.onClose(model.close);
  const env = cliEnvironment('claude', { home: join(world.dir, 'user'), workdir: world.work, modelUrl: model.url });
  const claude = spawn('claude', ['-p', 'Use the issue-analyzer on issue 317.'], {
    env: world.environment({ ...env, PATH: `${dirname(gh)}:${env.PATH}` }),
    cwd: world.work,
    stdio: 'ignore',
  });
  world.onClose(() => claude.kill('SIGKILL'));
  await once(claude, 'close');

  expect(bySubagent).toHaveLength(3);
  expect(bySubagent[2]).toMatch(/DATA\.state is \\"CLOSED\\", but the output of `gh issue view 317/);
  expect(byParent.at(-1)).toContain('Still open.');
  expect(byParent.join()).not.toContain('Already closed.');
  expect(existsSync(join(world.home, 'synapse.db'))).toBe(false);
});
