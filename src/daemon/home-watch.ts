import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Hub } from '../hub/hub.js';

// A watch on the folder would be woken by every commit, and would miss the move of a folder above it.
const LOOK_EVERY_MS = 1000;

/** Resolves when the hub's database has been deleted or moved. Until then, mends a socket that has been. */
export async function untilStoreIsGone(hub: Hub, reopenSocket: () => Promise<void>): Promise<void> {
  const { store, home, log } = hub;
  for (let wasMissing = false; store.isInPlace(); await delay(LOOK_EVERY_MS, undefined, { ref: false })) {
    const missing = !existsSync(home.hubSocket);
    // At the first look the rest of the home may be about to follow, and a new socket would stop `rm -r`.
    if (missing && wasMissing) await reopenSocket().catch((err) => log.error({ err }, 'the socket is gone'));
    wasMissing = missing;
  }
}
