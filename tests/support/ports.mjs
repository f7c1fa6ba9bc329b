// Ports that stay free while their server is down. Test files run side by side, so a default port, or one that the
// system hands out, may go to another test as soon as it is released.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const PER_WORKER = 2000;
const HTTPS_OFFSET = 100;
// Above the agents' defaults, and for up to ten workers below the system's range.
const first = 10_000 + PER_WORKER * Number(process.env.VITEST_POOL_ID ?? 0);
let next = randomInt(PER_WORKER);

/** A free loopback port that no other worker is given. The same holds for the HTTPS port above it. */
export async function freePort() {
  for (;;) {
    const port = first + (next++ % PER_WORKER);
    const isForHttps = port % (2 * HTTPS_OFFSET) >= HTTPS_OFFSET;
    if (!isForHttps && (await isFree(port)) && (await isFree(port + HTTPS_OFFSET))) return port;
  }
}

/** Listens on the port until it is released, or the test ends. */
export async function takePort(world, port) {
  const server = createServer().listen(port, '127.0.0.1');
  world.onClose(() => server.close());
  await once(server, 'listening');
  return { release: () => server.close() };
}

async function isFree(port) {
  const probe = createServer().listen(port, '127.0.0.1');
  if (!(await once(probe, 'listening').catch(() => false))) return false;
  await once(probe.close(), 'close');
  return true;
}
