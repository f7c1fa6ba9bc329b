import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readKeys as claudeKeys } from '../../../src/drivers/coding/claude/keys.js';
import { readKeys as codexKeys } from '../../../src/drivers/coding/codex/keys.js';
import { readKeys as geminiKeys, refuseSandbox } from '../../../src/drivers/coding/gemini/settings.js';
import { keysOf, usualKeys } from '../../../src/drivers/coding/shared/keymap.js';
import { writePrivate } from '../../../src/drivers/coding/shared/run-files.js';

function homeWith(files: Record<string, string | object>): string {
  const home = mkdtempSync(join(tmpdir(), 'keymap-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const [path, content] of Object.entries(files)) writePrivate(join(home, path), content);
  return home;
}
const launch = (HOME: string, args: string[] = []) => ({
  command: '',
  args,
  cwd: join(HOME, 'app/src'),
  env: { HOME },
});

test.each([
  ['Return', '\r'],
  ['ctrl+S', '\x13'],
  ['ctrl-j', '\x1b[106;5u'],
  ['Shift+Option+enter', '\x1b[13;4u'],
  ['ctrl+x  enter', '\x18\r'],
  ['alt--', '\x1b[45;3u'],
  ['page-up', '\x1b[5~'],
  ['ctrl-page-down', '\x1b[6;5~'],
  ['up', '\x1b[A'],
  ['ctrl+up', '\x1b[1;5A'],
  ['F12', '\x1b[24~'],
  ['hyper+a', undefined],
  ['capslock', undefined],
  ['', undefined],
])('the key %j', (spelling, bytes) => expect(keysOf(spelling)).toBe(bytes));

test('with no file, or a broken one, the keys are the usual ones', () => {
  const broken = { '.claude/keybindings.json': '{', '.codex/config.toml': '[', '.gemini/keybindings.json': '{}' };
  for (const HOME of [homeWith({}), homeWith(broken)]) {
    expect([claudeKeys({ HOME }), codexKeys(launch(HOME)), geminiKeys(HOME)()]).toEqual(Array(3).fill(usualKeys()));
  }
});

test("Claude Code's spare keys stand in for those that are taken, also by the start of a chord", () => {
  const bindings = [{ context: 'Chat', bindings: { return: 'chat:newline', 'esc q': 'chat:stash' } }];
  const HOME = homeWith({ '.claude/keybindings.json': { bindings } });
  expect(claudeKeys({ HOME })).toMatchObject({ submit: '\x18\r', interrupt: '\x03', deny: '\x1b' });
});

test("Codex's layers: the user's, a profile, a trusted project, and -c", () => {
  const submit = (key: string) => `tui.keymap.composer.submit = "ctrl-${key}"\n`;
  const home = homeWith({
    '.codex/config.toml': 'tui.keymap.global.submit = "ctrl-a"',
    '.codex/work.config.toml': submit('b'),
    'app/.git/HEAD': '',
    'app/.codex/config.toml': submit('d'),
  });
  const key = (...args: string[]) => codexKeys(launch(home, args)).submit;
  expect([key(), key('-p', 'work')]).toEqual(['\x01', '\x02']);
  writePrivate(join(home, '.codex/config.toml'), `projects."${home}/app".trust_level = "trusted"`);
  expect([key('--profile=work'), key('-c', 'tui.keymap.composer.submit=ctrl-e')]).toEqual(['\x04', '\x05']);
});

test("the strongest word on Gemini CLI's sandbox counts", () => {
  const home = homeWith({ '.gemini/settings.json': '\ufeff{ /* on */ "tools": { "sandbox": { "enabled": true } } }' });
  expect(() => refuseSandbox(launch(home), home)).toThrow('tools.sandbox');
  for (const args of [['--no-sandbox'], ['--sandbox=false'], ['-s', 'false']])
    expect(() => refuseSandbox(launch(home, args), home)).not.toThrow();
});
