// Installs what is missing or out of date, then builds. With --lab, also the programs that the tests run.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const run = (options, command, ...args) => execFileSync(command, args, { ...options, stdio: ['ignore', 2, 2] });
const changedAt = (...path) => statSync(join(...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const isStale = (folder, source) => changedAt(folder, 'node_modules/.package-lock.json') < changedAt(folder, source);

/** Without scripts, so that every npm does the same, and none looks for a compiler. */
function install(cwd, ...command) {
  run({ cwd }, 'npm', ...command, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');
}

function installClis(lab) {
  const clis = Object.entries(manifestOf(lab).dependencies);
  // The CLIs' versions are exact. A lockfile would add only their binaries, for the platforms that one registry offers.
  if (isStale(lab, 'package.json')) {
    console.error(
      `For the tests, installing from npm into tests/lab/clis: ${clis.map((cli) => cli.join(' ')).join(', ')}`,
    );
    install(lab, 'install');
  }
  for (const [name] of clis) placeBinary(join(lab, 'node_modules', name));
}

/** Claude Code and OpenCode ship a small placeholder, which their own script replaces with the program. */
function placeBinary(cwd) {
  const { scripts, bin } = manifestOf(cwd);
  if (!scripts?.postinstall || statSync(join(cwd, Object.values(bin)[0])).size > 1e6) return;
  const home = mkdtempSync(join(tmpdir(), 'synapse-setup-'));
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home };
  run({ cwd, env }, '/bin/sh', '-c', scripts.postinstall);
  rmSync(home, { recursive: true });
}

if (isStale(root, 'package-lock.json')) install(root, 'ci', '--include=dev');
if (process.argv.includes('--lab')) {
  await import('./test-programs.mjs');
  installClis(join(root, 'tests/lab/clis'));
}
run({ cwd: root }, process.execPath, 'scripts/build.mjs');
