import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { CodingCliFacts } from '../drivers/agent-kind.js';
import { CODING_CLIS } from '../drivers/catalog.js';
import { canRun } from '../host/spec.js';
import { findProfile } from '../settings/profile-folders.js';
import type { Home } from '../system/home.js';
import { absent, type Diagnosis, examine, type Finding, ok, warning } from './finding.js';
import { isOlder, versionIn } from './versions.js';

const PATIENCE_MS = 60_000;

/** Asks each CLI for its version, as its profile would find it. */
export function checkCodingClis(home: Home): Promise<Finding[]> {
  return Promise.all(
    [...CODING_CLIS].map(([name, cli]) =>
      examine(name, `Mend its profile if that is at fault, or else install ${cli.package} again.`, () =>
        checkCli(name, cli, home),
      ),
    ),
  );
}

async function checkCli(name: string, { package: npmPackage, tested }: CodingCliFacts, home: Home): Promise<Diagnosis> {
  const install = `\`npm install -g ${npmPackage}@${tested}\``;
  const probe = `\`synapse doctor --probe ${name}\``;
  const profile = findProfile(name, home);
  const env = { ...process.env, ...profile.env };
  if (!canRun(profile.command, env.PATH, process.cwd()))
    return absent(`"${profile.command}" was not found`, `To use it, run ${install}.`);

  const asking = promisify(execFile)(profile.command, ['--version'], {
    env,
    timeout: PATIENCE_MS,
    killSignal: 'SIGKILL',
  });
  asking.child.stdin?.end();
  const version = versionIn((await asking).stdout);
  if (version === tested) return ok(`${version}, as tested`);
  if (!version) return warning(`"${profile.command} --version" printed no version.`, `See whether it works: ${probe}.`);
  if (isOlder(version, tested))
    return warning(`${version} is older than the tested ${tested}.`, `Update it: ${install}.`);
  return warning(
    `${version} is newer than the tested ${tested}.`,
    `See whether it works: ${probe}. If not, update Synapse, or run ${install}.`,
  );
}
