import type { Server } from 'node:http';
import type { Log } from '../hub/state/log.js';
import { HTTPS_PORT_OFFSET } from '../model/agent.js';
import type { Config } from '../model/config.js';
import { SynapseError } from '../model/errors.js';
import { inUrl, isEveryAddress, isLoopback } from '../system/addresses.js';
import type { Home } from '../system/home.js';
import { selfSigned } from '../tls/self-signed.js';
import { type ServerTls, serverTls } from '../tls/server-tls.js';
import { checkAcme } from './exposure.js';
import { listenOnBoth, portOf } from './listeners.js';

const DEFAULT_PORT = 8090;
const LOOPBACK = '127.0.0.1';
// The system finds a free port, but the one above it, for HTTPS, may be taken.
const ANY_PORT = Array<number>(20).fill(0);

/** Undefined when HTTPS is off. */
export async function hubTls(home: Home, config: Config, log: Log): Promise<ServerTls | undefined> {
  const { ssl, acme, host, domains } = config;
  if (!ssl.enabled) return undefined;
  if (!acme.enabled) {
    const names = isEveryAddress(host) ? domains : [host, ...domains];
    return serverTls(ssl, home.file('certs', 'hub'), selfSigned('hub', names), log);
  }
  checkAcme(config);
  // A folder for each authority, so that a staging certificate is never served in place of a real one.
  const { host: authority, pathname } = new URL(acme.directory);
  const folder = home.file('certs', 'acme', `${authority}${pathname}`.replace(/[^\w.-]+/g, '_'));
  const { acmeIssuer } = await import('../tls/acme.js');
  return serverTls(ssl, folder, acmeIssuer({ settings: acme, names: domains, host, folder }), log);
}

/** Opens the hub's port, and the one for HTTPS if there is a server for it. */
export async function openHubPorts(
  config: Config,
  lastPort: number | undefined,
  plain: Server,
  secure: Server | undefined,
): Promise<{ port: number; url: string; httpsUrl: string | null }> {
  const { host, domains, https_port } = config;
  const plainHost = secure && !isLoopback(host) ? LOOPBACK : host;
  const listeners = [{ server: plain, host: plainHost }, secure && { server: secure, host, port: https_port }] as const;
  for (const wanted of portsToTry(config, lastPort)) {
    if (!(await listenOnBoth(wanted, ...listeners))) continue;
    return {
      port: portOf(plain),
      url: urlOf('http', plainHost, plain),
      httpsUrl: secure ? urlOf('https', domains[0] ?? host, secure) : null,
    };
  }
  const ports = [config.port, secure && (https_port ?? (config.port && config.port + HTTPS_PORT_OFFSET))];
  throw new SynapseError(
    'PORT_TAKEN',
    `Port ${ports.filter(Boolean).join(' or ')} is taken, or needs privileges. ` +
      `Set another in SYNAPSE_PORT${secure ? ', --https-port' : ''} or config.yaml, or set none.`,
  );
}

function portsToTry({ port }: Config, lastPort = DEFAULT_PORT): number[] {
  if (port) return [port];
  return port === 0 && lastPort === DEFAULT_PORT ? ANY_PORT : [lastPort, ...ANY_PORT];
}

function urlOf(scheme: string, host: string, server: Server): string {
  return `${scheme}://${inUrl(isEveryAddress(host) ? LOOPBACK : host)}:${portOf(server)}`;
}
