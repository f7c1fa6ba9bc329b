import { once } from 'node:events';
import { existsSync, realpathSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { hasCode } from '../model/errors.js';
import { Home, sha256 } from '../system/home.js';
import { launch } from '../system/launch.js';
import type { BridgeSpec } from './spec.js';

/** Starts a bridge that outlives this command. False when the folder has one already. */
export async function launchBridge(spec: BridgeSpec): Promise<boolean> {
  const home = new Home();
  home.create();
  const env = { ...process.env, SYNAPSE_HOME: home.dir };
  try {
    return await launch<true>(
      { entry: 'bridge.js', env, logFile: home.file('logs', 'bridges.log') },
      { ...spec, cwd: process.cwd() },
    );
  } catch (error) {
    if (hasCode(error, 'CONFLICT')) return false;
    throw error;
  }
}

/** Resolves once the folder's background bridge has ended. False when it had none. */
export async function stopBridge(dir: string): Promise<boolean> {
  if (!existsSync(dir)) return false;
  try {
    await once(connect(stopSocket(dir)).resume(), 'close');
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED')) return false;
    throw error;
  }
}

/** The other side of `stopBridge`, for the holder of the folder's lock. The connection closes as the process ends. */
export async function stopOnRequest(dir: string, stop: () => void): Promise<void> {
  rmSync(stopSocket(dir), { force: true });
  await once(createServer(stop).listen(stopSocket(dir)), 'listening');
}

// Not a pid file: whoever writes questions can write in the folder, and a pid may be used again.
function stopSocket(dir: string): string {
  return new Home().socket(`bridge-${sha256(realpathSync(dir)).slice(0, 12)}`);
}
