// Against Pebble, the test authority of Let's Encrypt. Its own DNS server sends every name to 127.0.0.1.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { newWorld } from '../support/world.js';
import { certificate, curl, freePorts, HEALTHY, portIn, served, stored, takenPort } from './pki.js';

const START = ['hub', 'start', '--acme', '--domain', 'hub.test', 'other.test', '--agree-terms'];
const local = (port) => `127.0.0.1:${port}`;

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

async function withPebble({ lifetimeSeconds = 90 * 86_400 } = {}) {
  const world = newWorld();
  const [api, management, challenge, alpn, dns, dnsManagement] = await freePorts(world, 6);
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
  const configure = (more = {}) => {
    const acme = { directory, ca_file: own.certFile, challenge_port: challenge, email: 'me@example.test', ...more };
    world.file('home/config.yaml', JSON.stringify({ port: 0, acme }));
  };
  configure();
  const health = async ({ httpsUrl }) => {
    const root = await curl(world, '--cacert', own.certFile, `https://${local(management)}/roots/0`);
    const resolve = ['--resolve', `hub.test:${portIn(httpsUrl)}:127.0.0.1`];
    return curl(world, '--cacert', world.file('root.pem', root.stdout), ...resolve, `${httpsUrl}/healthz`);
  };
  return { world, configure, health, stopPebble, challenge };
}

const presented = ({ httpsUrl }) => served(`https://${local(portIn(httpsUrl))}`);

test('gets a certificate, stores it, and starts with it again while the authority is down', async () => {
  const { world, health, stopPebble, challenge } = await withPebble();
  const hub = await world.json(START);
  expect(await health(hub)).toMatchObject(HEALTHY);
  const { subjectAltName, fingerprint } = stored(hub.certFile);
  expect(subjectAltName.split(', ').sort()).toEqual(['DNS:hub.test', 'DNS:other.test']);
  for (const key of ['server.key', 'account.key'])
    expect(statSync(join(dirname(hub.certFile), key)).mode & 0o777).toBe(0o600);
  expect((await curl(world, `http://${local(challenge)}/`)).code).toBe(7);

  await world.json(['hub', 'stop']);
  await stopPebble();
  expect((await presented(await world.json(START))).fingerprint).toBe(fingerprint);
});

test('renews without a restart, and goes on serving when a renewal fails', async () => {
  const { world, stopPebble } = await withPebble({ lifetimeSeconds: 15 });
  const hub = await world.json(START);
  const first = await presented(hub);
  await world.logged(/certificate issued.*certificate issued/s);
  const second = await presented(hub);
  expect(Date.parse(second.validTo)).toBeGreaterThan(Date.parse(first.validTo));
  expect(second.issuer).toContain('Pebble');

  await stopPebble();
  await world.logged(/ECONNREFUSED.*certificate not renewed/);
  expect((await presented(hub)).fingerprint).toBe(stored(hub.certFile).fingerprint);
  expect(await world.json(['hub', 'status'])).toMatchObject({ pid: hub.pid });
});

test('names what keeps it from a first certificate, and starts no hub', async () => {
  const { world, configure, stopPebble } = await withPebble();
  const refused = async (args, cause) => {
    const { code, stderr } = await world.run(args);
    expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`SSL_CONFIG.*${cause.source}`))]);
    expect((await world.run(['hub', 'status'])).code).toBe(1);
  };
  await refused(START.slice(0, -1), /agreement to its terms/);
  await refused(['hub', 'start', '--acme', '--agree-terms'], /public name/);
  await refused([...START, ...(await certificate(world)).flags], /Leave out --cert/);
  configure({ ca_file: undefined });
  await refused(START, /not trusted/);
  const { port, release } = await takenPort(world);
  configure({ challenge_port: port });
  await refused(START, /port for the authority's check.*EADDRINUSE/);
  release();
  await refused(START, /connection refused/);
  await stopPebble();
  await refused(START, /ECONNREFUSED/);
});
