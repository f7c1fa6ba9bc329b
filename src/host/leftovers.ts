import { readdirSync, rmSync } from 'node:fs';
import type { Home } from '../system/home.js';
import { isAlive } from '../system/processes.js';
import { rollCallSocket } from './roll-call.js';

/** A host's folder and sockets bear its process id. One that was killed could not remove them. */
export function removeLeftovers(home: Home): void {
  const runs = readdirSync(home.file('run')).filter((name) => /^\d+$/.test(name) && !isAlive(Number(name)));
  for (const run of [...runs, String(process.pid)]) {
    for (const path of [home.file('run', run), home.socket(run), rollCallSocket(home, run)])
      rmSync(path, { recursive: true, force: true });
  }
}
