import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';
import { certificate, DAY } from '../tls/pki.js';
import { findingsOf } from './machine.js';

test('says which certificate is sound, which ends soon, and which has expired', async () => {
  const world = newWorld();
  const own = await certificate(world, { until: 90 * DAY });
  await world.json(['hub', 'start', ...own.flags]);
  await world.startFake('sound', { flags: ['--https'] });
  await world.startFake('ending', { flags: (await certificate(world, { from: -89 * DAY })).flags });
  await world.startFake('plain');
  const lines = async () => (await findingsOf(world, 'certificate')).map((one) => `${one.status} ${one.detail}`).sort();
  expect(await lines()).toEqual([
    expect.stringContaining(`ok ${own.certFile}: valid until`),
    expect.stringContaining('ok sound: valid until'),
    expect.stringContaining('warning ending: expires on'),
  ]);

  const expired = await certificate(world, { from: -2 * DAY, until: -DAY });
  writeFileSync(own.certFile, expired.cert);
  writeFileSync(own.keyFile, expired.key);
  expect(await lines()).toContainEqual(expect.stringContaining(`problem ${own.certFile}: expired on`));

  await world.json(['stop', '--all']);
  await world.json(['hub', 'stop']);
  world.file(
    'home/config.yaml',
    `port: 0\nssl: { enabled: true, cert_file: ${own.certFile}, key_file: ${own.keyFile} }`,
  );
  expect(await findingsOf(world, 'config')).toMatchObject([{ detail: expect.stringContaining('expired on') }]);
  world.file('home/config.yaml', 'port: 0');
});
