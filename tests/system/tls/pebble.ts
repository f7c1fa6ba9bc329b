// Pebble, the test authority of Let's Encrypt. Its own DNS server sends every name to 127.0.0.1.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { freePort } from '../../support/ports.mjs';
import { certificate, curl, portIn } from './pki.js';

export const local = (port) => `127.0.0.1:${port}`;

/** Runs a program until the test ends, and resolves once the URL answers. */
async function background(world, command, args, probe: string[]) {
  const env = { ...world.env, PEBBLE_VA_NOSLEEP: '1', PEBBLE_AUTHZREUSE: '0', PEBBLE_WFE_NONCEREJECT: '0' };
  const child = spawn(command, args, { env, stdio: 'ignore' });
  await once(child, 'spawn');
  const closed = once(child, 'close');
  const stop = () => child.kill('SIGKILL') && closed;
  world.onClose(stop);
  // Both print that they listen before they do.
  await vi.waitUntil(async () => (await curl(world, ...probe)).code !== 7, { timeout: 60_000 });
  return stop;
}

/** Starts the authority, and names it in the world's config.yaml. `acme` holds those settings. */
export async function withPebble(world, { lifetimeSeconds = 90 * 86_400 } = {}) {
  const [api, management, challenge, alpn, dns, dnsManagement] = await Promise.all(Array.from({ length: 6 }, freePort));
  const own = await certificate(world);
  const off = ['-http01', '', '-https01', '', '-tlsalpn01', '', '-defaultIPv6', ''];
  const dnsFlags = [...off, '-defaultIPv4', '127.0.0.1', '-dns01', local(dns), '-management', local(dnsManagement)];
  await background(world, 'pebble-challtestsrv', dnsFlags, [`http://${local(dnsManagement)}`]);
  const pebble = {
    listenAddress: local(api),
    managementListenAddress: local(management),
    certificate: own.certFile,
    privateKey: own.keyFile,
    httpPort: challenge,
    tlsPort: alpn,
    certificateValidityPeriod: lifetimeSeconds,
  };
  const directory = `https://${local(api)}/dir`;
  const flags = ['-config', world.file('pebble.json', JSON.stringify({ pebble })), '-dnsserver', local(dns)];
  const stopPebble = await background(world, 'pebble', flags, ['--cacert', own.certFile, directory]);
  const acme = { directory, ca_file: own.certFile, challenge_port: challenge, email: 'me@example.test' };
  const configure = (more = {}) =>
    writeFileSync(join(world.home, 'config.yaml'), JSON.stringify({ port: 0, acme: { ...acme, ...more } }));
  configure();
  const health = async ({ httpsUrl }) => {
    const root = await curl(world, '--cacert', own.certFile, `https://${local(management)}/roots/0`);
    const resolve = ['--resolve', `hub.test:${portIn(httpsUrl)}:127.0.0.1`];
    return curl(world, '--cacert', world.file('root.pem', root.stdout), ...resolve, `${httpsUrl}/healthz`);
  };
  return { acme, configure, health, stopPebble, challenge };
}
