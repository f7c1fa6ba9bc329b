// `alias claude='synapse claude'` in a person's shell, with the real CLIs.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cliEnvironment } from '../../lab/cli.mjs';
import { SYNAPSE } from '../../support/world.js';
import { openTeam } from './team.js';

async function aliased(cli: string) {
  const team = await openTeam();
  onTestFinished(() => team.close());
  const { world, script } = team;
  const env = cliEnvironment(cli, { home: join(world.dir, 'person'), workdir: world.work, modelUrl: script.url });
  const window = world.windowOf('/bin/sh', ['-i'], { env: { ...env, PS1: 'shell> ' }, cwd: world.work });
  await window.shows('shell>');
  window.type(`alias ${cli}='node ${SYNAPSE} ${cli}'\r`);
  return { world, script, window, env };
}

test.each([
  ['claude', '-p'],
  ['codex', 'exec --skip-git-repo-check'],
])('%s %s runs by itself, in a pipe, with its own exit status', async (cli, words) => {
  const { world, script, window } = await aliased(cli);
  window.type(`echo ${script.cue({ text: 'plain answer' })} | ${cli} ${words} 2>/dev/null | tr a-z A-Z\r`);
  await window.shows('PLAIN ANSWER');
  window.type(`${cli} ${words} --no-such-flag; echo status=$?\r`);
  await window.shows(cli === 'claude' ? 'status=1' : 'status=2');
  expect(existsSync(join(world.home, 'synapse.db'))).toBe(false);
});

test("a flag of Claude Code's reaches it beside one of Synapse's, and the help has both", async () => {
  const { world, script, window, env } = await aliased('claude');
  window.type('claude --model aliased-model --name mine\r');
  await world.agent('mine', { status: 'idle' });
  await world.ask('mine', 'which model?');
  expect((await script.heard('which model?')).request).toContain('aliased-model');
  expect((await world.run(['claude', '--help'], { env })).stdout).toMatch(/--resume.*--accept/s);
  expect((await world.run(['start', 'claude', '--model', 'x'], { env })).stderr).toContain("unknown option '--model'");
});
