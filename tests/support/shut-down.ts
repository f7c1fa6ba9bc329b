import { setTimeout as delay } from 'node:timers/promises';
import { Home } from '../../src/system/home.js';
import { isAlive } from '../../src/system/processes.js';
import { call } from './http.js';

const ANSWER_MS = 30_000;
// Nothing announces the exit of a process that is not our child.
const LOOK_EVERY_MS = 5;

/**
 * Does what `stop --all` and `hub stop` do, without the two processes, which cost more than many a test. Throws
 * unless a healthy hub runs in the home.
 */
export async function shutDownOverSocket(home: string) {
  const signal = AbortSignal.timeout(ANSWER_MS);
  const socketPath = new Home(home).hubSocket;
  const api = async (method: string, path: string) => {
    const { status, body } = await call(`http://localhost/api/${path}`, { method, socketPath, signal });
    if (status !== 200) throw new Error(body.error.message);
    return body;
  };

  const { agents, next } = await api('GET', 'agents');
  if (next) throw new Error('There is more than a page of agents.');
  const running = agents.filter(({ node, status, pid }) => !node && (status !== 'stopped' || pid));
  await Promise.all(running.map(({ id }) => api('POST', `agents/${encodeURIComponent(id)}/stop`)));
  const { pid } = await api('POST', 'hub/stop');
  while (isAlive(pid)) await delay(LOOK_EVERY_MS, undefined, { signal });
}
