import { rmSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { destination, pino } from 'pino';
import { startA2a } from '../a2a/index.js';
import { Gate } from '../api/gate.js';
import { agentApp, hubApp } from '../api/http.js';
import { Origins } from '../api/origin.js';
import { acceptUpgrades, listen, serverFor } from '../api/servers.js';
import type { Config } from '../core/config.js';
import { SynapseError } from '../core/errors.js';
import type { Home } from '../core/home.js';
import type { HubLaunch } from '../core/launch.js';
import { ownerToken } from '../core/owner-token.js';
import type { HubStatus } from '../core/wire.js';
import { Hub } from '../hub/hub.js';
import { loadConfig } from '../settings/config.js';
import { shippedProfileNames } from '../settings/profile-folders.js';
import { Store } from '../store/store.js';
import { agentPorts } from './agent-ports.js';

const DEFAULT_PORT = 8090;
const LOOPBACK_HOSTS = ['127.0.0.1', 'localhost', '::1'];

/** Runs the hub of a home in this process, which holds that home's lock. */
export async function serve(home: Home, launch: HubLaunch): Promise<void> {
  const config = loadConfig(home.file('config.yaml'), launch.settings);
  const host = launch.host ?? config.host;
  if (!LOOPBACK_HOSTS.includes(host.toLowerCase())) {
    throw new SynapseError(
      'INVALID_SETTING',
      `The hub listens on loopback only, and ${host} is not. Reach it through an SSH tunnel.`,
    );
  }
  const store = new Store(home.file('synapse.db'));
  // A full disk must not take the hub down with its log.
  const logFile = destination({ dest: home.file('logs', 'hub.log'), maxLength: 1 << 24, sync: false }).on(
    'error',
    () => {},
  );
  const log = pino({ level: config.log, base: null, timestamp: pino.stdTimeFunctions.isoTime }, logFile);
  const ports = agentPorts(() => serverFor(forAgents));
  const hub = new Hub({
    home,
    store,
    log,
    ports,
    limits: config.limits,
    notify: config.notify,
    shippedProfiles: shippedProfileNames(),
  });
  const gate = new Gate(hub, ownerToken(home), config.auth, new Origins());
  const a2a = startA2a(hub, gate, config);
  const forAgents = agentApp(hub, gate, a2a);

  const stop = (): never => {
    log.info({}, 'hub stopped');
    rmSync(home.hubState, { force: true });
    rmSync(home.hubSocket, { force: true });
    store.close();
    process.exit(0);
  };
  const status = (): HubStatus => {
    const { address, family, port } = tcp.address() as AddressInfo;
    const url = `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
    return { pid: process.pid, url, socket: home.hubSocket, version: SYNAPSE_VERSION };
  };

  const app = hubApp(hub, gate, { status, stop }, a2a);
  const tcp = acceptUpgrades(serverFor(app), hub, gate);
  const port = await listenOnPort(tcp, host, config, launch.lastPort);
  writeFileSync(home.hubState, JSON.stringify({ ...launch, lastPort: port }));

  const local = acceptUpgrades(serverFor(app), hub, gate).on('connection', (connection) => gate.trust(connection));
  rmSync(home.hubSocket, { force: true });
  await listen(local, { path: home.hubSocket });

  process.on('SIGTERM', stop).on('SIGINT', stop);
  process.on('uncaughtException', (error) => {
    log.error({ err: error }, 'hub crashed');
    process.exit(1);
  });
  log.info(status(), 'hub started');
}

async function listenOnPort(server: Server, host: string, config: Config, lastPort = DEFAULT_PORT): Promise<number> {
  const fallbacks = config.port === 0 && lastPort === DEFAULT_PORT ? [0] : [lastPort, 0];
  for (const port of config.port ? [config.port] : fallbacks) {
    if (await listen(server, { port, host })) return (server.address() as AddressInfo).port;
  }
  throw new SynapseError(
    'PORT_TAKEN',
    `Port ${config.port} is taken. Set another in SYNAPSE_PORT or config.yaml, or set none.`,
  );
}
