import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Log } from '../hub/state/log.js';
import type { Store } from '../store/store.js';
import type { Home } from '../system/home.js';

// A watch on the folder would be woken by every commit, and would miss the move of a folder above it.
const LOOK_EVERY_MS = 1000;

/** Tells when the hub's socket has been deleted or moved, and ends by telling when its database has. */
export async function watchHome(
  { home, store, log }: { home: Home; store: Store; log: Log },
  { socketGone, storeGone }: Record<'socketGone' | 'storeGone', () => Promise<void>>,
  closed: AbortSignal,
): Promise<void> {
  for (let wasMissing = false; !closed.aborted; await delay(LOOK_EVERY_MS, undefined, { ref: false })) {
    if (!store.isInPlace()) return storeGone();
    const missing = !existsSync(home.hubSocket);
    // At the first look the rest of the home may be about to follow, and a new socket would stop `rm -r`.
    if (missing && wasMissing) await socketGone().catch((err) => log.error({ err }, 'the socket is gone'));
    wasMissing = missing;
  }
}
