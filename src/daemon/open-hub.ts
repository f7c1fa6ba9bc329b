import { setMaxListeners } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import { startA2a } from '../a2a/index.js';
import { keepSweepingFiles } from '../api/attachments.js';
import { Authenticator } from '../api/auth/authenticator.js';
import { Origins } from '../api/auth/origin.js';
import { agentApp, hubApp } from '../api/http/app.js';
import { acceptUpgrades, serverFor } from '../api/http/servers.js';
import { lastLaunch } from '../client/start-hub.js';
import { keepUpdates } from '../federation/sync/task-updates.js';
import { Hub } from '../hub/hub.js';
import type { Log } from '../hub/state/log.js';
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
import { watchHome } from './home-watch.js';
import { hubTls, openHubPorts } from './hub-ports.js';
import { closedBy, listen } from './listeners.js';
import { openLog } from './log.js';
import { federationFor } from './nats.js';

export type HubEnding = 'stopped' | 'store lost';

export interface OpenHub {
  log: Log;
  /** Joins the other hubs, if there are any. Agents can return while NATS takes its time. */
  start(): Promise<void>;
  /** Lets go of the store, ports, connections and timers. Agents keep running. */
  close(): Promise<void>;
}

/** Puts the hub of a home together, and makes it listen. The caller holds that home's lock. */
export async function openHub(home: Home, launch: HubLaunch, onEnd: (ending: HubEnding) => void): Promise<OpenHub> {
  const config = loadConfig(home.file('config.yaml'), launch.settings, launch.flags);
  checkExposure(config);
  const closer = new AbortController();
  const closed = closer.signal;
  setMaxListeners(0, closed);
  const log = openLog(home, config, closed);
  // A first certificate may take a while, so it comes before the hub starts to count who fails to return.
  const tls = await hubTls(home, config, log);
  const store = new Store(home.file('synapse.db'));
  const newAgentServer = (secure?: ServerTls): Server => closedBy(closed, serverFor(forAgents, config.limits, secure));
  const ports = agentPorts(home, log, newAgentServer, closed);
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
  keepSweepingFiles(hub, closed);
  const forAgents = agentApp(hub, authenticator, a2a);

  const withdraw = (): void => {
    for (const file of [home.hubState, home.hubSocket]) rmSync(file, { force: true });
  };
  const close = async (): Promise<void> => {
    await hub.nodes?.leave();
    if (closed.aborted) return;
    log.info({}, 'hub stopped');
    withdraw();
    // The store closes before the connections, or their ends would be stored as the ends of the agents' runs.
    store.close();
    hub.close();
    tls?.close();
    closer.abort();
    onEnd('stopped');
  };
  const giveUp = async (): Promise<void> => {
    log.error({}, 'the database was deleted or moved, so the hub ends with its agents');
    // A new hub may have made the home anew.
    if (lastLaunch(home)?.pid === process.pid) withdraw();
    await hub.sessions.dismissAll();
    store.abandon();
    onEnd('store lost');
  };
  const status = (): HubStatus => ({
    pid: process.pid,
    ...urls,
    certFile: tls?.certFile ?? null,
    nats: hub.nodes?.status() ?? null,
    socket: home.hubSocket,
    version: SYNAPSE_VERSION,
  });

  const app = hubApp(hub, authenticator, { status, stop: close }, a2a);
  const newServer = (secure?: ServerTls): Server =>
    closedBy(closed, acceptUpgrades(serverFor(app, config.limits, secure), hub, authenticator));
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
  void watchHome({ home, store, log }, { socketGone: openSocket, storeGone: giveUp }, closed);

  const start = async (): Promise<void> => {
    await hub.nodes?.start(take_name).catch((error) => {
      withdraw();
      throw error;
    });
    log.info(status(), 'hub started');
  };
  return { log, start, close };
}
