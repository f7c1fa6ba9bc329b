import { rmSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import { startA2a } from '../a2a/index.js';
import { Authenticator } from '../api/auth/authenticator.js';
import { Origins } from '../api/auth/origin.js';
import { agentApp, hubApp } from '../api/http/app.js';
import { acceptUpgrades, serverFor } from '../api/http/servers.js';
import { lastLaunch } from '../client/start-hub.js';
import { keepUpdates } from '../federation/sync/task-updates.js';
import { Hub } from '../hub/hub.js';
import type { HubStatus } from '../protocol/rpc.js';
import { loadConfig } from '../settings/config.js';
import { shippedProfileNames } from '../settings/profile-folders.js';
import { Store } from '../store/store.js';
import { ownerToken } from '../system/credentials/owner-token.js';
import type { Home } from '../system/home.js';
import type { HubLaunch } from '../system/launch.js';
import type { ServerTls } from '../tls/server-tls.js';
import { agentPorts } from './agent-ports.js';
import { checkExposure } from './exposure.js';
import { untilStoreIsGone } from './home-watch.js';
import { hubTls, openHubPorts } from './hub-ports.js';
import { listen } from './listeners.js';
import { openLog } from './log.js';
import { federationFor } from './nats.js';

/** Runs the hub of a home in this process, which holds that home's lock. */
export async function serve(home: Home, launch: HubLaunch): Promise<void> {
  const config = loadConfig(home.file('config.yaml'), launch.settings, launch.flags);
  checkExposure(config);
  const log = openLog(home, config);
  // A first certificate may take a while, so it comes before the hub starts to count who fails to return.
  const tls = await hubTls(home, config, log);
  const store = new Store(home.file('synapse.db'));
  const ports = agentPorts(home, log, (agentTls) => serverFor(forAgents, config.limits, agentTls));
  const join = config.nats ? await federationFor(store, config.nats) : undefined;
  const hub = new Hub({
    join,
    unjoined: (type, task) => keepUpdates(store, type, task),
    home,
    store,
    log,
    ports,
    limits: config.limits,
    notify: config.notify,
    shippedProfiles: shippedProfileNames(),
  });
  const authenticator = new Authenticator(hub, ownerToken(home), config.auth, new Origins(config));
  const a2a = startA2a(hub, authenticator, config);
  const forAgents = agentApp(hub, authenticator, a2a);

  const withdraw = (): void => {
    for (const file of [home.hubState, home.hubSocket]) rmSync(file, { force: true });
  };
  const stop = async (): Promise<never> => {
    await hub.nodes?.leave();
    log.info({}, 'hub stopped');
    withdraw();
    store.close();
    process.exit(0);
  };
  const status = (): HubStatus => ({
    pid: process.pid,
    ...urls,
    certFile: tls?.certFile ?? null,
    nats: hub.nodes?.status() ?? null,
    socket: home.hubSocket,
    version: SYNAPSE_VERSION,
  });

  const app = hubApp(hub, authenticator, { status, stop }, a2a);
  const newServer = (secure?: ServerTls): Server =>
    acceptUpgrades(serverFor(app, config.limits, secure), hub, authenticator);
  const { port, ...urls } = await openHubPorts(config, launch.lastPort, newServer(), tls && newServer(tls));
  const { take_name = false, ...flags } = launch.flags ?? {};
  writeFileSync(home.hubState, JSON.stringify({ ...launch, flags, lastPort: port, pid: process.pid }));

  const openSocket = async (): Promise<void> => {
    home.create();
    rmSync(home.hubSocket, { force: true });
    const local = newServer().on('connection', (connection) => authenticator.trust(connection));
    await listen(local, { path: home.hubSocket });
  };
  await openSocket();
  void untilStoreIsGone(hub, openSocket).then(async () => {
    log.error({}, 'the database was deleted or moved, so the hub ends with its agents');
    // A new hub may have made the home anew.
    if (lastLaunch(home)?.pid === process.pid) withdraw();
    await hub.sessions.dismissAll();
    store.abandon();
    process.exit(1);
  });

  process.on('SIGTERM', stop).on('SIGINT', stop);
  process.on('uncaughtException', (error) => {
    log.error({ err: error }, 'hub crashed');
    process.exit(1);
  });
  // Last, so that agents can return while NATS takes its time.
  await hub.nodes?.start(take_name).catch((error) => {
    withdraw();
    throw error;
  });
  log.info(status(), 'hub started');
}
