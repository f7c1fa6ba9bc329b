import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, statSync, watch } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { hasCode, SynapseError } from '../model/errors.js';
import { backoff } from '../system/backoff.js';
import { ownCredential } from '../system/credentials/credential.js';
import type { Home } from '../system/home.js';
import type { HubLaunch } from '../system/launch.js';
import { type Endpoint, HUB_UNREACHABLE, openSession, type Session, type Standpoint } from './endpoint.js';
import { lastLaunch, launchFromEnvironment, startHub } from './start-hub.js';

const PATIENCE_MS = 15_000;
const FIRST_WAIT_MS = 10;
const LONGEST_WAIT_MS = 250;
// A starter that has not finished by then has died.
const STARTER_MS = 3000;
const LOOK_FOR_HOME_MS = 1000;

export interface Dialing extends Standpoint {
  /** The hub was reached before. It is then started only if it crashed, and as it was. */
  again?: boolean;
  launch?: HubLaunch;
  signal?: AbortSignal;
}

/** Connects to a hub, and starts the one of a home when it is not running. */
export async function dial(
  endpoint: Endpoint,
  { again, launch, signal, ...standpoint }: Dialing = {},
): Promise<Session> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let waits = 0; ; waits++) {
    try {
      return await openSession(endpoint, standpoint);
    } catch (error) {
      if (!hasCode(error, HUB_UNREACHABLE) || Date.now() > deadline || !('home' in endpoint || again)) throw error;
    }
    if ('home' in endpoint) {
      const { home } = endpoint;
      const last = lastLaunch(home);
      // An agent's command may be in a sandbox, which a hub would inherit. Its host brings the hub back.
      const inAgent = ownCredential(home) !== undefined;
      if (!last && (again || inAgent))
        throw new SynapseError('HUB_STOPPED', 'The hub was stopped. `synapse hub start` starts it again.');
      const fresh = launchFromEnvironment();
      const crashed = last && { ...last, settings: { ...last.settings, ...(again ? {} : fresh.settings) } };
      if (!inAgent && (await startUnlessStarting(home, launch ?? crashed ?? fresh))) continue;
    }
    await delay(backoff(waits, FIRST_WAIT_MS, LONGEST_WAIT_MS), undefined, { signal });
  }
}

/** Resolves when it is worth dialing again: after a while, or once a stopped hub is back. Throws if its home has gone. */
export async function hubMayBeBack(endpoint: Endpoint, waitMs: number, signal: AbortSignal): Promise<void> {
  if (!('home' in endpoint) || lastLaunch(endpoint.home)) return delay(waitMs, undefined, { signal });
  const { home } = endpoint;
  const watcher = existsSync(home.dir) ? watch(home.dir) : undefined;
  // A watch tells neither of the end of a folder whose files are still open, nor of a move of a folder above it.
  const looks = setInterval(() => watcher?.emit('change'), LOOK_FOR_HOME_MS);
  try {
    while (!lastLaunch(home)) {
      if (!watcher || !existsSync(home.dir)) throw new SynapseError('HUB_STOPPED', `${home.dir} has been deleted.`);
      await once(watcher, 'change', { signal });
    }
  } finally {
    clearInterval(looks);
    watcher?.close();
  }
}

/** The hub's own lock makes sure of one hub. This only keeps a hundred hosts from each starting a process for it. */
async function startUnlessStarting(home: Home, launch: HubLaunch): Promise<boolean> {
  const mark = home.file('run', 'starting');
  home.create();
  try {
    mkdirSync(mark);
  } catch (error) {
    const since = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (hasCode(error, 'EEXIST') && Math.abs(Date.now() - since) < STARTER_MS) return false;
  }
  try {
    await startHub(home, launch);
  } catch (error) {
    // A hub that is killed as it starts is like any other that crashed.
    if (!hasCode(error, 'START_FAILED') || !lastLaunch(home)) throw error;
  } finally {
    rmSync(mark, { recursive: true, force: true });
  }
  return true;
}
