import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Command, InvalidArgumentError } from 'commander';
import { dial } from '../../client/dial.js';
import { HUB_UNREACHABLE, httpCall } from '../../client/endpoint.js';
import { lastLaunch, launchFromEnvironment } from '../../client/start-hub.js';
import type { HubFlags } from '../../model/config.js';
import { hasCode, SynapseError } from '../../model/errors.js';
import type { HubStatus } from '../../protocol/rpc.js';
import { HOST_HELP, readHost } from '../../system/addresses.js';
import { Home } from '../../system/home.js';
import { isAlive } from '../../system/processes.js';
import { wholeNumber } from '../flags.js';
import { describeNode, type NatsFlags, natsOf, withNatsFlags } from '../nats-flags.js';
import { type JsonFlag, printErr, show, withJson } from '../output.js';
import { sslOf, type TlsFlags, withTlsFlags } from '../tls-flags.js';

// Nothing announces the exit of a process that is not our child.
const LOOK_EVERY_MS = 10;
const EXIT_MS = 5000;

interface StartFlags extends JsonFlag, TlsFlags, NatsFlags {
  host?: string;
  httpsPort?: number;
  domain?: string[];
  behindProxy?: true;
  acme?: true;
  agreeTerms?: true;
  auth: boolean;
}

export function define(command: Command): void {
  command.description('start, stop or inspect the hub; any other command starts it by itself');
  withNatsFlags(withTlsFlags(withJson(command.command('start'))))
    .description('start the hub in the background')
    .option('--https-port <port>', 'the port for TLS; implies --https', portNumber)
    .option('--host <host>', 'the address to listen on; any but loopback needs --https or --behind-proxy', hostName)
    .option('--domain <name...>', 'the names under which others reach it', hostNames)
    .option('--behind-proxy', 'a proxy in front of it provides TLS')
    .option('--acme', "get the certificate for --domain from Let's Encrypt, or acme.directory; implies --https")
    .option('--agree-terms', "agree to that authority's terms of service")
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

function hostName(text: string): string {
  const host = readHost(text);
  if (!host) throw new InvalidArgumentError(`Expected ${HOST_HELP}.`);
  return host;
}

function hostNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map(hostName)];
}

function portNumber(text: string): number {
  const port = wholeNumber(text);
  if (port < 1 || port > 65_535) throw new InvalidArgumentError('Expected a port from 1 to 65535.');
  return port;
}

async function start(options: StartFlags): Promise<void> {
  const home = new Home();
  const flags = { ...hubFlags(options), ...natsOf(options) };
  const launch = { ...launchFromEnvironment(), flags: { ...flags, take_name: options.takeName } };
  if (!(await askHub(home, 'GET', '/api/hub'))) (await dial({ home }, { launch })).peer.socket.destroy();
  // Looked at afterwards, since another command may have won the race to start it.
  if (Object.keys(flags).length > 0 && !isDeepStrictEqual(flags, lastLaunch(home)?.flags))
    throw new SynapseError('CONFLICT', 'The hub is already running. Run `synapse hub stop` first to change its flags.');
  show(options, await httpCall<HubStatus>({ home }, 'GET', '/api/hub'), describe);
}

/** Holds only what was given, so that config.yaml decides the rest. */
function hubFlags({ host, httpsPort, domain, behindProxy, acme, agreeTerms, auth, ...tls }: StartFlags): HubFlags {
  const ssl = sslOf(httpsPort ? { ...tls, https: true } : tls);
  return {
    ...(host && { host }),
    ...(httpsPort && { https_port: httpsPort }),
    ...(domain && { domains: domain }),
    ...(behindProxy && { behind_proxy: true }),
    ...(!auth && { auth }),
    ...(ssl.enabled && { ssl }),
    ...((acme || agreeTerms) && { acme: { ...(acme && { enabled: true }), ...(agreeTerms && { agree_terms: true }) } }),
  };
}

async function stop(flags: JsonFlag): Promise<void> {
  const home = new Home();
  const status = await askHub(home, 'POST', '/api/hub/stop');
  if (!status) {
    rmSync(home.hubState, { force: true }); // So that one that crashed is not brought back.
    printErr('The hub is not running.');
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

function describe({ pid, url, httpsUrl, certFile, nats, socket, version }: HubStatus): string {
  const secure = httpsUrl ? `\nHTTPS is at ${httpsUrl}, with the certificate ${certFile}.` : '';
  return `The hub (${version}, pid ${pid}) listens on ${url} and ${socket}.${secure}${nats ? `\n${describeNode(nats)}` : ''}`;
}
