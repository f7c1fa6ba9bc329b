// Every later schema must open what a release wrote. Each .db in released/ is a store that a release left after
// `hub stop`, and the .json beside it is what that release's commands printed of it. Neither is ever made again.
import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../../dist/index.js';
import { agentOf, contents, quiet } from '../../support/programs.js';
import { newWorld, ROOT } from '../../support/world.js';
import { findingsOf } from '../doctor/machine.js';

const FOLDER = join(ROOT, 'tests/system/store/released');
const STORES = readdirSync(FOLDER).filter((name) => name.endsWith('.db'));

test.each(STORES)('%s opens whole: its history, queued mail, token, run and dead letter', async (store) => {
  const shown = JSON.parse(readFileSync(join(FOLDER, store.replace(/db$/, 'json')), 'utf8'));
  const world = newWorld('limits: { retention: 36500d }');
  copyFileSync(join(FOLDER, store), join(world.home, 'synapse.db'));
  const { url } = await world.json(['hub', 'start']);

  expect(await world.json(['history'])).toMatchObject(shown.history);
  expect(await world.json(['dead', 'list'])).toMatchObject(shown.dead);
  expect(await world.json(['token', 'list'])).toMatchObject(shown.tokens);
  expect(await world.json(['run', '--show', shown.run.id])).toMatchObject(shown.run);

  // An agent has its mail again when it comes back in the same folder.
  process.chdir('/');
  world.onClose(() => process.chdir(ROOT));
  const got = await agentOf(world, 'upper', ({ content }) => content.toUpperCase());
  await quiet(world);
  expect(contents(got)).toEqual(['queued\0urgent', 'queued first', 'queued last']);

  const partner = await connect({ url, token: shown.token.token });
  world.onClose(() => partner.close());
  expect(await partner.ask('upper', 'with the old token')).toMatchObject({ reply: 'WITH THE OLD TOKEN' });
  await expect(partner.ask('deaf', 'beyond its scope')).rejects.toThrow();

  await world.json(['dead', 'retry', shown.dead[0].id]);
  expect(await (await world.hub()).task(shown.dead[0].id)).toMatchObject({ state: 'submitted', error: null });
  expect(await findingsOf(world, 'database')).toMatchObject([{ status: 'ok' }]);
});
