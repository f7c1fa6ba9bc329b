import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CODING_CLIS } from '../../../src/drivers/catalog.js';
import { loadProfile } from '../../../src/settings/profiles.js';

const ROOT = join(import.meta.dirname, '../../..');

/** The packages that loading this file loads, leaving out types and what is imported later. */
function packagesLoadedBy(entry: string) {
  const files = new Set([join(ROOT, entry)]);
  const packages = new Set<string>();
  for (const file of files) {
    for (const [, path] of readFileSync(file, 'utf8').matchAll(/^(?:import|export) (?!type )[^;']*from '(.+)';/gm)) {
      if (path.startsWith('.')) files.add(join(dirname(file), path.replace(/\.js$/, '.ts')));
      else packages.add(path);
    }
  }
  return [...packages];
}
const terminalPackagesOf = (entry: string) => packagesLoadedBy(entry).filter((name) => /node-pty|xterm/.test(name));

test.each([...CODING_CLIS])('%s is tested at the version that the catalog names, and has a profile', (name, cli) => {
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, 'tests/lab/clis/package.json'), 'utf8'));
  expect(dependencies[cli.package]).toBe(cli.tested);
  const shippedDir = join(ROOT, 'profiles');
  const profile = loadProfile(name, { shippedDir, userDir: shippedDir, cwd: ROOT, env: {} });
  expect(profile).toMatchObject({ command: name, driver: name });
});

test('a program in a PTY loads node-pty and xterm', () => {
  expect(terminalPackagesOf('src/host/pty-program.ts')).toEqual(
    expect.arrayContaining(['node-pty', '@xterm/headless']),
  );
});

test.each([
  'src/index.ts',
  'src/host/main.ts',
  'src/host/worker.ts',
  'src/host/remote-agent.ts',
  'src/drivers/catalog.ts',
  'src/drivers/model/index.ts',
])('%s loads neither', (entry) => {
  expect(terminalPackagesOf(entry)).toEqual([]);
});
