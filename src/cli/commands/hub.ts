import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { dial } from '../../client/dial.js';
import { HUB_UNREACHABLE, httpCall } from '../../client/endpoint.js';
import { launchFromEnvironment } from '../../client/start-hub.js';
import { hasCode, SynapseError } from '../../core/errors.js';
import { Home } from '../../core/home.js';
import { isAlive } from '../../core/processes.js';
import type { HubStatus } from '../../core/wire.js';
import { type JsonFlag, note, show, withJson } from '../output.js';

// Nothing announces the exit of a process that is not our child.
const LOOK_EVERY_MS = 10;
const EXIT_MS = 5000;

export function define(command: Command): void {
  command.description('start, stop or inspect the hub; any other command starts it by itself');
  withJson(command.command('start'))
    .description('start the hub in the background')
    .option('--host <host>', 'the loopback address to listen on')
    .option('--no-auth', 'ask for no token on loopback')
    .action(start);
  withJson(command.command('stop')).description('stop the hub; agents keep running').action(stop);
  withJson(command.command('status'))
    .description('show the running hub; exit 1 if there is none')
    .action(async (flags: JsonFlag) => {
      const status = await askHub(new Home(), 'GET', '/api/hub');
      if (!status) throw new SynapseError('HUB_STOPPED', 'The hub is not running. `synapse hub start` starts it.');
      show(flags, status, describe);
    });
}

async function start(flags: JsonFlag & { host?: string; auth: boolean }): Promise<void> {
  const home = new Home();
  if (await askHub(home, 'GET', '/api/hub')) {
    if (flags.host || !flags.auth)
      throw new SynapseError(
        'CONFLICT',
        'The hub is already running. Run `synapse hub stop` first to change its flags.',
      );
  } else {
    const { settings } = launchFromEnvironment();
    const launch = { settings: { ...settings, ...(!flags.auth && { SYNAPSE_AUTH: 'false' }) }, host: flags.host };
    (await dial({ home }, { launch })).peer.socket.destroy();
  }
  show(flags, await httpCall<HubStatus>({ home }, 'GET', '/api/hub'), describe);
}

async function stop(flags: JsonFlag): Promise<void> {
  const home = new Home();
  const status = await askHub(home, 'POST', '/api/hub/stop');
  if (!status) {
    rmSync(home.hubState, { force: true }); // So that one that crashed is not brought back.
    note('The hub is not running.');
    return;
  }
  for (const deadline = Date.now() + EXIT_MS; isAlive(status.pid) && Date.now() < deadline; )
    await delay(LOOK_EVERY_MS);
  show(flags, status, () => 'Stopped the hub. Agents keep running.');
}

function askHub(home: Home, method: 'GET' | 'POST', path: string): Promise<HubStatus | undefined> {
  return httpCall<HubStatus>({ home }, method, path).catch((error) =>
    hasCode(error, HUB_UNREACHABLE) ? undefined : Promise.reject(error),
  );
}

function describe({ pid, url, socket, version }: HubStatus): string {
  return `The hub (${version}, pid ${pid}) listens on ${url} and ${socket}.`;
}
