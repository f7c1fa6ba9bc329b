import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RunHome } from '../../../src/drivers/coding/gemini/run-home.js';
import { HookSpool } from '../../../src/drivers/coding/shared/hooks.js';
import { writePrivate } from '../../../src/drivers/coding/shared/run-files.js';

function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "run's files "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const fire = (command: string, event: object, env = {}): string =>
  execFileSync('/bin/sh', ['-c', command], { input: JSON.stringify(event), env, encoding: 'utf8' });

test('hooks arrive whole and in order, with no PATH, and not from a nested CLI', () => {
  const spool = new HookSpool(scratch(), 'NESTED');
  spool.watch(() => {});
  onTestFinished(() => spool.close());
  const long = '日本語\n'.repeat(100_000);
  fire(spool.command(), { prompt: long });
  fire(spool.command(), { prompt: long }, { NESTED: '1' });
  expect(fire(spool.commandAdding('Be brief.'), { prompt: 'last' })).toContain('Be brief.');
  expect([...spool.read()]).toEqual([{ prompt: long }, { prompt: 'last' }]);
});

test('a hook that cannot store its event still succeeds, in silence', () => {
  const folder = scratch();
  const spool = new HookSpool(folder);
  renameSync(join(folder, 'hooks'), join(folder, 'moved'));
  expect(fire(spool.command().replace('/hooks/', '/moved/'), { prompt: 'x'.repeat(1_000_000) })).toBe('');
});

test("Gemini CLI's home for a run shows the user's files, and gives back only what the CLI saved", () => {
  const [real, run] = [scratch(), scratch()];
  for (const file of ['state.json', 'extensions/mine/a.json', 'policies/deny.toml']) {
    utimesSync(writePrivate(join(real, '.gemini', file), 'theirs'), 1000, 1000);
  }
  const home = new RunHome(real, run);
  writePrivate(join(home.extension, 'a.json'), 'ours');
  writePrivate(home.policy, 'ours');
  expect(readFileSync(join(run, '.gemini/extensions/mine/a.json'), 'utf8')).toBe('theirs');
  expect(readFileSync(join(run, '.gemini/policies/deny.toml'), 'utf8')).toBe('theirs');

  renameSync(writePrivate(join(run, '.gemini/state.json.tmp'), 'saved'), join(run, '.gemini/state.json'));
  writePrivate(join(run, '.gemini/oauth_creds.json'), 'signed in');
  home.keepChanges();
  rmSync(run, { recursive: true });
  expect(readFileSync(join(real, '.gemini/state.json'), 'utf8')).toBe('saved');
  expect(readFileSync(join(real, '.gemini/oauth_creds.json'), 'utf8')).toBe('signed in');
  expect(readdirSync(join(real, '.gemini/policies'))).toEqual(['deny.toml']);
  expect(readdirSync(join(real, '.gemini/extensions'))).toEqual(['mine']);
  expect(existsSync(join(real, '.gemini/extensions/mine/a.json'))).toBe(true);
});
