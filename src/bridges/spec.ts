import { SynapseError } from '../model/errors.js';
import { ownCredential } from '../system/credentials/credential.js';
import { Home } from '../system/home.js';
import { loopbackEndpoint } from './zmq/access.js';

/** What a bridge is started with, by its command or by a team file. */
export interface BridgeSpec {
  /** An absolute path. */
  dir: string;
  zmq?: string;
  /** Milliseconds between looks at a folder that reports no changes. */
  poll?: number;
  lineEscalations?: boolean;
}

/** Throws for what can be known to be wrong before anything is started. */
export async function checkBridge({ zmq, lineEscalations }: BridgeSpec): Promise<void> {
  if (zmq !== undefined) loopbackEndpoint(zmq);
  if (lineEscalations) (await import('./services/line.js')).channelOf(process.env);
  if (ownCredential(new Home()))
    throw new SynapseError('FORBIDDEN', 'Only the person can start a bridge. Use a terminal of your own.');
}
