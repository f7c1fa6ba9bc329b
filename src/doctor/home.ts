import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { lastLaunch } from '../client/start-hub.js';
import { checkExposure } from '../daemon/exposure.js';
import { loadConfig } from '../settings/config.js';
import { findProfile } from '../settings/profile-folders.js';
import { profileNames } from '../settings/profiles.js';
import { type Home, packageFile } from '../system/home.js';
import { checkGivenFiles } from '../tls/pem-files.js';
import { type Diagnosis, examine, type Finding, ok, problem, warning } from './finding.js';

/** They hold messages, keys, or sockets that ask for no token. */
const PRIVATE = ['run', 'logs', 'certs', 'token', 'synapse.db'];
const LOW_SPACE_MIB = 200;
const ANOTHER_HOME = 'Set SYNAPSE_HOME to a folder of your own.';

export async function checkHome(home: Home): Promise<Finding[]> {
  return [
    await examine('home', ANOTHER_HOME, () => checkFolder(home)),
    await examine('socket', 'Use a shorter SYNAPSE_HOME.', () => checkSocket(home)),
    await examine('config', 'Correct it: no hub starts until then.', () => checkConfig(home)),
    ...(await checkProfiles(home)),
  ];
}

function checkFolder(home: Home): Diagnosis {
  let nearest = home.dir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const folder = statSync(nearest);
  if (!folder.isDirectory()) return problem(`${nearest} is not a folder.`, ANOTHER_HOME);
  accessSync(nearest, constants.W_OK | constants.X_OK);
  if (nearest !== home.dir) return ok(`${home.dir} will be made on first use`);

  const files = PRIVATE.map((name) => home.file(name)).filter((file) => existsSync(file));
  const foreign = [home.dir, ...files].find((file) => statSync(file).uid !== process.getuid?.());
  if (foreign)
    return problem(`${foreign} belongs to another user, as after sudo.`, `Run \`sudo chown -R "$USER" ${home.dir}\`.`);
  // Whoever can write there can add a profile, or a `notify` command.
  if (folder.mode & 0o002) return problem(`Anyone can write to ${home.dir}.`, `Run \`chmod 700 ${home.dir}\`.`);
  const open = folder.mode & 0o011 ? files.filter((file) => statSync(file).mode & 0o077) : [];
  if (open.length > 0) return problem(`Other users can open ${open.join(', ')}.`, `Run \`chmod 700 ${home.dir}\`.`);

  const { bavail, bsize } = statfsSync(home.dir);
  const free = Math.floor((bavail * bsize) / 2 ** 20);
  if (free >= LOW_SPACE_MIB) return ok(home.dir);
  return warning(`The disk of ${home.dir} has ${free} MiB free.`, 'Free some space: a full disk refuses messages.');
}

function checkSocket({ dir, hubSocket }: Home): Diagnosis {
  return ok(hubSocket.startsWith(`${dir}/`) ? hubSocket : `${hubSocket}, as the home's path is too long for a socket`);
}

function checkConfig(home: Home): Diagnosis {
  const file = home.file('config.yaml');
  const config = loadConfig(file, process.env, lastLaunch(home)?.flags);
  checkExposure(config);
  if (config.ssl.enabled) checkGivenFiles(config.ssl);
  return ok(existsSync(file) ? file : 'the defaults');
}

/** One finding for all when they are sound, or else one for each fault. */
async function checkProfiles(home: Home): Promise<Finding[]> {
  const advice = 'Correct it, or move it away.';
  let names: string[] = [];
  const listing = await examine('profiles', advice, () => {
    names = profileNames({ shippedDir: packageFile('profiles'), userDir: home.file('profiles') });
    return ok(names.join(', '));
  });
  const each = names.map((name) => examine('profiles', advice, () => ok(findProfile(name, home).name)));
  const faults = (await Promise.all(each)).filter(({ status }) => status !== 'ok');
  // A bad variable, or a bad parent, is the same fault in many.
  return faults.length > 0 ? [...new Map(faults.map((fault) => [fault.detail, fault])).values()] : [listing];
}
