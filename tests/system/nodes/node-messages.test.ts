import { join } from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import { connect, headers } from '@nats-io/transport-node';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { laptopAndBuild, own } from './nodes.js';

const ODD_NUMBERS = [0, -1, 0.5, Number.MAX_SAFE_INTEGER, 1e300, -1e300];
const LISTING = {
  ...{ key: 1, id: 'one', name: 'one', profile: 'p', unit: null, groups: [], capabilities: [] },
  ...{ takesInput: false, executes: false, status: 'idle', waitingFor: null, load: 0 },
};

test('no odd letter holds up the mail behind it', async () => {
  const { server, laptop, build } = await laptopAndBuild();
  await agentOf(build, 'far', () => 'far');
  await laptop.agent('build/far');
  const nats = await connect({ servers: server.url });
  own(() => nats.close());
  let seq = 0;
  const post = (nodeMessage, skew = 0) => {
    const fields = headers();
    fields.set('Synapse-Postmark', JSON.stringify({ instance: 'odd', skew }));
    return jetstream(nats).publish('synapse.mail.odd.build', JSON.stringify([[++seq, [nodeMessage]]]), {
      headers: fields,
    });
  };
  const store = new DatabaseSync(join(build.home, 'synapse.db'), { readOnly: true });
  const { key } = store.prepare("SELECT key FROM agents WHERE name = 'far'").get();
  store.close();
  const to = (task) => ({ task, key, name: 'far' });
  const message = (fields) => ({
    ...{ kind: 'message', id: `m${seq}`, to: [to(`t${seq}`)], thread: `h${seq}`, hop: 0, target: 'far' },
    ...{ speaker: 'human', sender: 'human', origin: ['odd/human'], content: `odd ${seq}`, priority: 'medium' },
    ...{ format: 'text', submit: true, respond: false, steer: false, ...fields },
  });

  await post(message({ to: [to('plain')] }));
  for (const number of ODD_NUMBERS) {
    for (const field of ['expiresAt', 'timeout', 'hop']) await post(message({ [field]: number }));
    await post(message({ expiresAt: Date.now() }), number);
    for (const field of ['key', 'load'])
      await post({ kind: 'agents', changed: [{ ...LISTING, [field]: number }], gone: null });
  }
  await post(message({ to: [to('twice'), to('twice'), to('thrice')] }));
  for (const id of ['same', 'same']) await post(message({ id }));
  for (const twin of [{}, { key: 2 }, { id: 'two' }, { key: 2, id: 'two' }, { key: 0 }])
    await post({ kind: 'agents', changed: [LISTING, { ...LISTING, ...twin }], gone: [] });

  expect((await laptop.ask('far', 'hello')).reply).toBe('far');
  expect((await build.task('plain', { state: 'completed' })).from).toBe('odd/human');
});
