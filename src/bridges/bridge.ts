import { HubConnection } from '../client/connection.js';
import { Home } from '../system/home.js';
import { projectOf } from '../system/project.js';
import { BridgeClient, type BridgeLog, services } from './bridge-client.js';
import { FileInbox } from './inbox/inbox.js';
import { type BridgeSpec, checkBridge } from './spec.js';
import { loopbackEndpoint, Token } from './zmq/access.js';
import { Broker, bind } from './zmq/broker.js';

export interface Bridge {
  /** Settles once it has stopped, and rejects when a fault stopped it. */
  ended: Promise<void>;
  stop(): void;
}

/** Resolves once files and frames are taken. It runs until `stop`, SIGINT or SIGTERM. */
export async function startBridge(spec: BridgeSpec, log: BridgeLog): Promise<Bridge> {
  await checkBridge(spec);
  const { dir, zmq, poll, lineEscalations } = spec;
  const endpoint = zmq === undefined ? undefined : loopbackEndpoint(zmq);
  const home = new Home();

  const connectAs = (guest?: string): HubConnection =>
    new HubConnection({ home }, { project: projectOf(process.cwd()), guest });
  const [owner, files, frames] = [connectAs(), connectAs('inbox'), connectAs('zmq')];
  const limits = await files.hello();
  const inbox = new FileInbox(dir, new BridgeClient(files, limits, log));
  const token = endpoint === undefined ? undefined : new Token(home);
  const socket = endpoint === undefined ? undefined : await bind(endpoint, limits.replyBytes);
  const broker = socket && token && new Broker(socket, token, new BridgeClient(frames, limits, log), owner);

  let stop = (): void => {};
  const running = new Promise<void>((resolve, reject) => {
    stop = () => resolve();
    inbox.start(poll, reject);
    broker?.run().catch(reject);
    if (lineEscalations)
      services()
        .then(({ forwardEscalations }) => forwardEscalations(owner, { env: process.env }))
        .catch(reject);
  });
  const ended = running.finally(async () => {
    inbox.close();
    await Promise.all([owner, files, frames].map((connection) => connection.close()));
    await broker?.close();
  });
  for (const name of ['SIGINT', 'SIGTERM'] as const) process.once(name, stop);

  if (socket) log(`Workers connect to ${socket.lastEndpoint}, with the token in ${token?.file}.`);
  log(`Answering the files in ${inbox.folder.inbox}.`);
  return { ended, stop };
}
