// Random trees of delegation, with whatever can happen to them.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFinished, taskError } from '../../../src/model/task.js';
import { newWorld } from '../../support/hub-world.js';
import { modelOf } from '../../support/model-agent.js';

const AGENTS = 4;
const MISHAPS = ['cancel', 'remove', 'restart hub', 'time out'];

/** One job: whom it asks in each of its turns, and whether its last turn fails. */
const { job } = fc.letrec((tie) => ({
  job: fc.record({
    agent: fc.nat(AGENTS - 2),
    fails: fc.constantFrom(false, false, false, false, true),
    rounds: fc.oneof({ maxDepth: 3, depthIdentifier: 'job' }, fc.constant([]), {
      weight: 3,
      arbitrary: fc.array(fc.array(tie('job'), { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 2 }),
    }),
  }),
}));
const mishaps = fc.array(fc.record({ what: fc.constantFrom(...MISHAPS), atTurn: fc.nat(8) }), { maxLength: 2 });

test('every task ends, once, and not before what it waits for; no answer arrives twice', async () => {
  const world = newWorld('limits: { gather: 5ms }');
  const hub = await world.hub();
  let runs = 0;

  const scenario = async (tree, planned) => {
    const names = Array.from({ length: AGENTS }, (_, n) => `run${runs}agent${n}`);
    runs++;
    // Half of them are programs, whose answers come one by one.
    const agents = await Promise.all(names.map((name, n) => modelOf(world, name, { foldsUpdates: n % 2 === 0 })));
    const plans = [tree];
    const roundsLeft = new Map();
    let turns = 0;

    const happen = async (what, turn, name) => {
      if (what === 'cancel')
        await hub.cancel(turn.parentId ?? turn.id).catch(({ code }) => expect(code).toBe('CONFLICT'));
      else if (what === 'remove') await world.run(['remove', name]);
      else if (what === 'restart hub') await world.stopHub().then(() => world.startHub());
    };
    let disturbance = Promise.resolve();
    const play = async (agent, index) => {
      for (;;) {
        const turn = await agent.next();
        const now = turns++;
        for (const { what, atTurn } of planned)
          if (atTurn === now) disturbance = disturbance.then(() => happen(what, turn, names[index]));
        await disturbance;
        const id = turn.kind === 'message' ? turn.id : turn.parentId;
        if (turn.kind === 'message') roundsLeft.set(id, structuredClone(plans[Number(turn.content.split(' ')[1])]));
        const plan = roundsLeft.get(id);
        const asked = (plan?.rounds.shift() ?? []).map(
          (child) => `@${names[(index + 1 + child.agent) % AGENTS]} --response plan ${plans.push(child) - 1}`,
        );
        const failure = asked.length === 0 &&
          plan?.fails && { outcome: 'failed', error: taskError('BROKEN', 'It broke.') };
        void turn.say(asked.join('\n') || `<answer to ${id}>`, failure || {});
      }
    };
    agents.forEach((agent, index) => void play(agent, index));

    const timeout = planned.some(({ what }) => what === 'time out') ? 30 : undefined;
    const { threadId } = await world.send(names[0], 'plan 0', { options: { timeout } });
    await settled(threadId, () => disturbance);
    const heard = agents.flatMap(({ handed }) =>
      handed.flatMap(({ content }) => content.match(/<answer to \w+>/g) ?? []),
    );
    expect(heard).toEqual([...new Set(heard)]);
    for (const agent of agents) await agent.connection.close();
  };
  /** The client must not be used while the hub is stopped. */
  const settled = async (thread, disturbance) => {
    for (;;) {
      await disturbance();
      const { tasks } = await hub.history({ thread, limit: 1000 });
      const open = tasks.find(({ state }) => !isFinished(state));
      if (!open) return disturbance();
      await world.task(open.id, ({ state }) => isFinished(state));
    }
  };
  await fc.assert(fc.asyncProperty(job, mishaps, scenario), {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 30),
    endOnFailure: true,
  });

  const last = await world.send('human', 'end');
  const [open, ends] = [new Map(), new Map()];
  await world.event(({ type, task }) => {
    if (type === 'task.queued') open.set(task.id, task.parentId);
    if (type === 'task.finished') {
      expect(open.delete(task.id), 'it ends once').toBe(true);
      ends.set(task.state, (ends.get(task.state) ?? 0) + 1);
      if (task.state === 'completed') expect([...open.values()], 'nothing of it is out').not.toContain(task.id);
    }
    return task?.id === last.id;
  });
  expect([...open.keys()]).toEqual([last.id]);
  expect([...ends.keys()].sort()).toEqual(['canceled', 'completed', 'failed']);
});
