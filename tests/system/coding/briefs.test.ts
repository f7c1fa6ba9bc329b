// A brief between two real CLIs, as their models see it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openTeam } from './team.js';

const DIFF = '```diff\n--- a/lib.js\n+++ b/lib.js\n@@ -1,2 +1,2 @@\n-let tries = 1;\n+let tries = 3;\n run();\n```';

test("Claude knows its peer, its long brief reaches Codex whole, and Codex's diff comes back unchanged", async () => {
  const team = await openTeam();
  onTestFinished(() => team.close());
  team.showOnFailure();
  const { script } = team;
  const codex = await team.seat('codex');
  const claude = await team.seat('claude');
  for (const seat of [codex, claude]) await seat.ready();
  // If Claude Code took a hunk's header for a path, it would attach these.
  for (const name of ['@', '@@']) writeFileSync(join(claude.workdir, name), 'The private notes.');

  const answer = `@claude The bound is wrong:\n\n${DIFF}`;
  const review = script.cue({ text: answer });
  const background = Array.from({ length: 200 }, (_, at) => `Fact ${at} of the background.`).join('\n\n');
  const brief = `Please review lib.js: ${review}\n\n## Background\n\n${background}\n\n- one\n- two\n\n${DIFF}\n\nDo NOT edit any files`;
  const preamble = Array.from({ length: 300 }, (_, at) => `Step ${at} is done.`).join('\n');
  const work = script.cue({ text: `${preamble}\n\n@codex --response ${brief}` });
  await claude.send(`${work} @@ -1 +1 @@ and @@@ -1 -1 +1 @@@`);

  const asked = await script.heard(work);
  expect(asked.prompt).toContain(`${work} @@ -1 +1 @@ and @@@ -1 -1 +1 @@@`);
  expect(asked.request).toMatch(/Your peers as you start:\\n- codex\\n.*your own ListAgents and SendMessage/s);
  const { prompt } = await script.heard(review);
  expect(prompt).toContain(`Step 299 is done.\n\nThe message:\n${brief}`);
  expect(readFileSync(/is whole in (.+)/.exec(prompt)[1], 'utf8')).toContain(preamble.replace(/^/gm, '> '));

  const back = await script.heard('The bound is wrong');
  expect(back.prompt).toContain(DIFF);
  expect(back.request).not.toContain('The private notes.');
  for (const seat of [codex, claude]) await seat.ready();
  expect(script.prompts('The bound is wrong')).toHaveLength(1);
});
