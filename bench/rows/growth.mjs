// Ten times the input should cost about ten times as much, and no more.
import { detectErrors, findMentions, verifyReport } from '../../dist/index.js';
import { atMost, compare, expectReply, timed } from '../measuring.mjs';
import { CAN_INSPECT, peakMegabytes } from '../processes.mjs';
import { Stage, SYNAPSE } from '../stage.mjs';

const LINEAR = atMost(15);
const PROSE =
  'The build passed, and `a.ts` is **ready**.\n@codex --response レビューをお願い\n\nerror handling is next.\n';

const filled = (text, chars) => text.repeat(chars / text.length);

async function tenfold(work, large, small) {
  return { work, unit: 'ms', target: LINEAR, ...(await compare({ synapse: large, floor: small }, { blocks: 5 })) };
}

/** On a hub of its own: the time for `size`, and how far the hub's peak memory rose. */
async function onFreshHub(stage, size, job) {
  const own = new Stage();
  stage.onClose(() => own.close());
  const hub = await own.connect();
  const { pid } = await own.synapse(['hub', 'status']);
  const run = await job(hub, own, size);
  const peak = () => (CAN_INSPECT ? peakMegabytes(pid) : 0);
  const before = peak();
  return { ms: await timed(run), megabytes: peak() - before };
}

const JOBS = {
  '20 messages of 1 MB': [
    1_000_000,
    async (hub, _, chars) => {
      await hub.serve({ name: 'echo' }, ({ content }) => content);
      const text = filled('0123456789', chars);
      return async () => {
        for (let n = 0; n < 20; n++) expectReply(await hub.ask('echo', text), text);
      };
    },
  ],
  'a terminal reply of 8 MB': [
    80_000,
    async (hub, own, lines) => {
      await own.synapse(['start', 'shell']);
      const line = 'x'.repeat(99);
      return async () =>
        expectReply(await hub.ask('shell', `yes ${line} | head -${lines}`), `${line}\n`.repeat(lines).trim());
    },
  ],
  'a mailbox of 10,000': [
    10_000,
    async (hub, _, count) => async () => {
      await (await hub.serve({ name: 'echo' }, () => '')).close();
      let last;
      for (let n = 0; n < count; n += 100)
        [last] = (
          await Promise.all(Array.from({ length: 100 }, () => hub.route({ target: 'echo', content: 'hello' })))
        ).at(-1).tasks;
      await hub.serve({ name: 'echo' }, () => 'done');
      expectReply(await hub.task(last.id, { wait: true }), 'done');
    },
  ],
};

export async function* measure(stage) {
  const [large, small] = [filled(PROSE, 4_000_000), filled(PROSE, 400_000)];
  const report = await stage.node([SYNAPSE, 'attest', '--', 'echo', '{"a":1}']);
  const readers = {
    mentions: (text) => findMentions(text, { known: ['codex'] }),
    errors: (text) => detectErrors(text, { source: 'output' }),
    'a report': (text) => verifyReport(text + report, { home: stage.home }),
  };
  for (const [what, read] of Object.entries(readers))
    yield await tenfold(
      `find ${what} in 4 million characters, against a tenth`,
      () => read(large),
      () => read(small),
    );

  for (const [what, [size, job]] of Object.entries(JOBS)) {
    const [whole, tenth] = [await onFreshHub(stage, size, job), await onFreshHub(stage, size / 10, job)];
    yield { work: `${what}, against a tenth`, unit: 'ms', target: LINEAR, synapse: whole.ms, floor: tenth.ms };
    if (CAN_INSPECT)
      yield {
        work: "the hub's added peak memory for it",
        unit: 'MB',
        target: LINEAR,
        synapse: whole.megabytes,
        floor: tenth.megabytes,
      };
  }
}
