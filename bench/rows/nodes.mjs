import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { startCluster } from '../../tests/system/nodes/nats.mjs';
import { joinBare } from '../bare-jetstream.mjs';
import { atLeast, atMost, compare, expectReply } from '../measuring.mjs';
import { ROOT, Stage } from '../stage.mjs';

const SENDERS = 64;
const AGENTS = 8;
const EACH = 50;

async function bareAsker(stage, servers) {
  const waiting = new Map();
  const asker = await joinBare(servers[0].url, 'asker', (text) => {
    waiting.get(text)?.();
    waiting.delete(text);
  });
  stage.onClose(asker.close);
  await once(stage.own(fork(join(ROOT, 'bench/bare-jetstream.mjs'), [servers[1].url])), 'message');
  return (text) => Promise.all([new Promise((resolve) => waiting.set(text, resolve)), asker.send('echo', text)]);
}

async function synapseAsker(stage, servers) {
  const [near, far] = await Promise.all(
    ['near', 'far'].map(async (node, n) => {
      const own = new Stage();
      stage.onClose(() => own.close());
      await own.synapse(['hub', 'start', '--nats', servers[n].url, '--node', node, '--expose', 'all']);
      return own.connect();
    }),
  );
  const events = near.events({ after: 0 });
  for (let n = 0; n < AGENTS; n++)
    await far.serve({ name: `echo${n}`, concurrency: SENDERS / AGENTS }, ({ content }) => content);
  for await (const { agent } of events) if (agent?.name === `far/echo${AGENTS - 1}`) break;
  return async (text, who = 0) => expectReply(await near.ask(`far/echo${who % AGENTS}`, text), text);
}

export async function* measure(stage) {
  const servers = await startCluster((cleanup) => stage.onClose(cleanup));
  const [floor, synapse] = [await bareAsker(stage, servers), await synapseAsker(stage, servers)];

  const one = { synapse: (n) => synapse(`message ${n}`), floor: (n) => floor(`message ${n}`) };
  yield { work: 'round trip across hubs', unit: 'ms', target: atMost(4), ...(await compare(one, { each: 200 })) };

  const crowd = (ask) => (round) =>
    Promise.all(
      Array.from({ length: SENDERS }, async (_, who) => {
        for (let n = 0; n < EACH; n++) await ask(`message ${round} ${who} ${n}`, who);
      }),
    );
  const times = await compare({ synapse: crowd(synapse), floor: crowd(floor) }, { blocks: 5 });
  const rate = (ms) => (SENDERS * EACH * 1000) / ms;
  yield {
    work: `answered across hubs, ${SENDERS} senders`,
    unit: '/s',
    target: atLeast(0.25),
    synapse: rate(times.synapse),
    floor: rate(times.floor),
  };
}
