import type { Home } from '../system/home.js';
import type { HubLaunch } from '../system/launch.js';
import { openHub } from './open-hub.js';

/** Gives this process, which holds a home's lock, to the hub of that home: either ends with the other. */
export async function serve(home: Home, launch: HubLaunch): Promise<void> {
  const { log, start, close } = await openHub(home, launch, (ending) => process.exit(ending === 'stopped' ? 0 : 1));
  process.on('SIGTERM', close).on('SIGINT', close);
  process.on('uncaughtException', (error) => {
    log.error({ err: error }, 'hub crashed');
    process.exit(1);
  });
  await start();
}
