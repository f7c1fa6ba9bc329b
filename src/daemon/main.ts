// The hub's process. `startHub` runs it.

import { takeLock } from '../store/lock.js';
import { Home } from '../system/home.js';
import { type HubLaunch, runLaunched } from '../system/launch.js';
import { serve } from './serve.js';

process.umask(0o077);

await runLaunched(async ({ home: dir, launch }: { home: string; launch: HubLaunch }) => {
  const home = new Home(dir);
  const release = takeLock(home.file('hub.lock'));
  if (!release) return 'another hub has the lock';
  process.on('exit', release);
  await serve(home, launch);
  return 'listening';
});
