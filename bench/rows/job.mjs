import { startModel } from '../../tests/lab/model.mjs';
import { bareCli, placeOf } from '../bare-cli.mjs';
import { atMost, compare, expectReply } from '../measuring.mjs';

const HAND_OFFS = 20;
const CLIS = ['claude', 'codex'];

/** Claude has the even turns of a job and Codex the odd ones. Each names the next. */
function play({ prompt }) {
  const [, job, turn] = [...prompt.matchAll(/job (\d+) turn (\d+)/g)].at(-1) ?? [];
  if (!job) return { text: `answer ${/question (\d+)/.exec(prompt)?.[1]}.` };
  if (Number(turn) === HAND_OFFS) return { text: `Job ${job} is done.` };
  return { text: `${turn % 2 === 0 ? '@codex --response ' : ''}job ${job} turn ${Number(turn) + 1}` };
}

export async function* measure(stage) {
  const model = await startModel(play);
  stage.onClose(() => model.close());
  const hub = await stage.connect();
  for (const name of CLIS) await stage.synapse(['start', name], placeOf(stage, name, 'wrapped', model));
  const bare = await Promise.all(CLIS.map((name) => bareCli(stage, name, model)));
  const works = {
    synapse: async (n) => expectReply(await hub.ask('claude', `job ${n} turn 0`), `Job ${n} is done.`),
    async floor(n) {
      for (let turn = 0; turn <= HAND_OFFS; turn++) await bare[turn % 2](100 * n + turn);
    },
  };
  const times = await compare(works, { blocks: 3 });
  yield { work: `a job of ${HAND_OFFS} hand-offs, claude and codex`, unit: 'ms', target: atMost(1.5), ...times };
}
