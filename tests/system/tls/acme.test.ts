import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { freePort, takePort } from '../../support/ports.mjs';
import { newWorld } from '../../support/world.js';
import { findingsOf } from '../doctor/machine.js';
import { local, withPebble } from './pebble.js';
import { certificate, curl, HEALTHY, portIn, served, stored } from './pki.js';

const START = ['hub', 'start', '--acme', '--domain', 'hub.test', 'other.test', '--agree-terms'];
const presented = ({ httpsUrl }) => served(`https://${local(portIn(httpsUrl))}`);

test('gets a certificate, stores it, and starts with it again while the authority is down', async () => {
  const world = newWorld();
  const { health, stopPebble, challenge } = await withPebble(world);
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
  const world = newWorld();
  const { stopPebble } = await withPebble(world, { lifetimeSeconds: 15 });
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
  expect(await findingsOf(world, 'certificate')).toMatchObject([
    { status: 'problem', detail: expect.stringMatching(/renewal failed.*ECONNREFUSED/s) },
  ]);
});

test('names what keeps it from a first certificate, and starts no hub', async () => {
  const world = newWorld();
  const { configure, stopPebble } = await withPebble(world);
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
  const port = await freePort();
  const { release } = await takePort(world, port);
  configure({ challenge_port: port });
  await refused(START, /port for the authority's check.*EADDRINUSE/);
  release();
  await refused(START, /connection refused/);
  await stopPebble();
  await refused(START, /ECONNREFUSED/);
});
