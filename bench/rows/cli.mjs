import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { cliEnvironment } from '../../tests/lab/cli.mjs';
import { startModel } from '../../tests/lab/model.mjs';
import { expectReply, median, timed } from '../measuring.mjs';
import { SIZE } from '../stage.mjs';

const TURNS = 15;
// Between turns, outside the measured time, so that both sides start from a CLI at rest.
const REST_MS = 700;
const ENTER_AGAIN_MS = 50;
const PROMPTS = { claude: 'for shortcuts', codex: 'for shortcuts', gemini: 'Type your message' };
const target = { text: '≤ floor + 100 ms', holds: (synapse, floor) => synapse <= floor + 100 };

/** The floor: paste into the bare CLI, press Enter until it takes the message, and see the answer on its screen. */
async function bareCli(stage, name, place, model) {
  const pty = stage.pty(name, [], place);
  const screen = new xterm.Terminal({ ...SIZE, allowProposedApi: true });
  const changes = new EventEmitter();
  screen.onData((answer) => pty.write(answer));
  pty.onData((data) => screen.write(data, () => changes.emit('change')));
  const row = (y) => screen.buffer.active.getLine(screen.buffer.active.baseY + y).translateToString();
  const shows = async (text) => {
    while (!Array.from({ length: SIZE.rows }, (_, y) => row(y)).some((line) => line.includes(text)))
      await once(changes, 'change');
  };
  await shows(PROMPTS[name]);
  await delay(10 * REST_MS);
  return async (n) => {
    const turns = model.turns.length;
    pty.write(`\x1b[200~question ${n}.\x1b[201~`);
    await shows(`question ${n}.`);
    pty.write('\r');
    const again = setInterval(() => model.turns.length === turns && pty.write('\r'), ENTER_AGAIN_MS);
    await shows(`answer ${n}.`);
    clearInterval(again);
  };
}

export async function* measure(stage) {
  const model = await startModel(({ prompt }) => ({ text: `answer ${/question (\d+)/.exec(prompt)?.[1]}.` }));
  stage.onClose(() => model.close());
  const hub = await stage.connect();
  for (const name of Object.keys(PROMPTS)) {
    const placeFor = (side) => {
      const [home, cwd] = ['home', 'work'].map((folder) => join(stage.dir, `${name}-${side}`, folder));
      return { cwd, env: cliEnvironment(name, { home, workdir: cwd, modelUrl: model.url }) };
    };
    await stage.synapse(['start', name], placeFor('wrapped'));
    const typeDirectly = await bareCli(stage, name, placeFor('bare'), model);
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
