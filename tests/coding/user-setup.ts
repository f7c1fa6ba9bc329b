// Changes to a lab home that stand for what a user has set up.
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivate } from '../../src/drivers/coding/run-files.js';
import type { Cli } from './script.js';

export const USERS_WORDS = 'Always answer politely.';

export const USERS_ARGUMENTS: Record<Cli, string[]> = {
  claude: ['--append-system-prompt', USERS_WORDS],
  codex: ['-c', `developer_instructions="${USERS_WORDS}"`],
  gemini: [],
  opencode: [],
};

function editJson(path: string, changes: object): void {
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), ...changes }));
}

function editCodexConfig(home: string, from: string | RegExp, to: string): void {
  const path = join(home, '.codex/config.toml');
  writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));
}

/** Adds a hook that leaves `hook-ran` in the home on every prompt, and instructions where no argument gives them. */
export function addUsersOwn(cli: Cli, home: string): void {
  const command = `touch ${join(home, 'hook-ran')}`;
  const groups = [{ hooks: [{ type: 'command', command, timeout: 5000 }] }];
  if (cli === 'claude') editJson(join(home, '.claude/settings.json'), { hooks: { UserPromptSubmit: groups } });
  else if (cli === 'gemini') {
    editJson(join(home, '.gemini/settings.json'), { hooks: { BeforeAgent: groups } });
    writePrivate(join(home, '.gemini/extensions/mine/gemini-extension.json'), { name: 'mine', version: '1.0.0' });
    writePrivate(join(home, '.gemini/extensions/mine/GEMINI.md'), USERS_WORDS);
  } else if (cli === 'opencode') {
    const source = `export const Mine = async ({ $ }) => ({ 'chat.message': async () => void (await $\`${command}\`) });`;
    editJson(join(home, '.config/opencode/opencode.json'), {
      plugin: [`file://${writePrivate(join(home, 'mine/plugin.mjs'), source)}`],
      instructions: [writePrivate(join(home, 'mine/rules.md'), USERS_WORDS)],
    });
  } else {
    const file = writePrivate(join(home, '.codex/hooks.json'), { hooks: { UserPromptSubmit: groups } });
    const reviewed = {
      event_name: 'user_prompt_submit',
      hooks: [{ async: false, command, timeout: 5000, type: 'command' }],
    };
    const hash = createHash('sha256').update(JSON.stringify(reviewed)).digest('hex');
    const trust = `\n[hooks.state."${file}:user_prompt_submit:0:0"]\ntrusted_hash = "sha256:${hash}"\n`;
    appendFileSync(join(home, '.codex/config.toml'), trust);
  }
}

export function turnHooksOff(cli: Exclude<Cli, 'opencode'>, home: string): void {
  if (cli === 'claude') editJson(join(home, '.claude/settings.json'), { disableAllHooks: true });
  else if (cli === 'gemini') editJson(join(home, '.gemini/settings.json'), { hooksConfig: { enabled: false } });
  else editCodexConfig(home, '[features]', '[features]\nhooks = false');
}

export function forgetTrust(cli: Exclude<Cli, 'opencode'>, home: string, workdir: string): void {
  if (cli === 'claude') editJson(join(home, '.claude.json'), { projects: {} });
  else if (cli === 'gemini') writeFileSync(join(home, '.gemini/trustedFolders.json'), '{}');
  else {
    editCodexConfig(home, /\[projects.*\n.*/, '');
    // Codex asks only about a repository.
    writePrivate(join(workdir, '.git/HEAD'), 'ref: refs/heads/main\n');
  }
}
