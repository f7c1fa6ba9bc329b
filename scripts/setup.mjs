// Installs what is missing or out of date, then builds. With --clis, also the coding CLIs that the tests run.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: ['ignore', 2, 2] });
const changedAt = (...path) => statSync(join(...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function install(folder, source, ...command) {
  if (changedAt(folder, 'node_modules/.package-lock.json') >= changedAt(folder, source)) return;
  run(folder, 'npm', ...command, '--no-audit', '--no-fund');
}

install(root, 'package-lock.json', 'ci', '--include=dev');
// The CLIs' versions are exact. A lockfile would add only their binaries, for the platforms that one registry offers.
if (process.argv.includes('--clis')) install(join(root, 'tests/lab/clis'), 'package.json', 'install');
run(root, process.execPath, 'scripts/build.mjs');
