import { setTimeout as delay } from 'node:timers/promises';
import { startModel } from '../../tests/lab/model.mjs';
import { bareCli, PROMPTS, placeOf } from '../bare-cli.mjs';
import { expectReply, median, timed } from '../measuring.mjs';

const TURNS = 15;
// Between turns, outside the measured time, so that both sides start from a CLI at rest.
const REST_MS = 700;
const target = { text: '≤ floor + 100 ms', holds: (synapse, floor) => synapse <= floor + 100 };

export async function* measure(stage) {
  const model = await startModel(({ prompt }) => ({ text: `answer ${/question (\d+)/.exec(prompt)?.[1]}.` }));
  stage.onClose(() => model.close());
  const hub = await stage.connect();
  for (const name of Object.keys(PROMPTS)) {
    await stage.synapse(['start', name], placeOf(stage, name, 'wrapped', model));
    const typeDirectly = await bareCli(stage, name, model);
    const [synapse, floor] = [[], []];
    for (let n = 0; n <= TURNS; n++) {
      synapse.push(await timed(async () => expectReply(await hub.ask(name, `question ${n}.`), `answer ${n}.`)));
      await delay(REST_MS);
      floor.push(await timed(() => typeDirectly(n)));
      await delay(REST_MS);
    }
    await stage.synapse(['stop', name]);
    yield {
      work: `ask real ${name}, instant model`,
      unit: 'ms',
      target,
      synapse: median(synapse.slice(1)),
      floor: median(floor.slice(1)),
    };
  }
}
