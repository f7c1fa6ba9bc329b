import { expect, test } from 'vitest';
import { openTeam } from '../system/coding/team.js';
import { startCluster, startLink } from '../system/nodes/nats.mjs';
import { configure, hubStatus, newNode, own } from '../system/nodes/nodes.js';

const MESSAGES = 5000;
const SENDERS = 50;

test('a mention goes from Claude Code on one hub to Codex on another, and the answer returns', async () => {
  const servers = await startCluster(own);
  const [laptop, build] = [await openTeam(), await openTeam()];
  for (const team of [laptop, build]) {
    own(() => team.close());
    team.showOnFailure();
  }
  await configure(laptop.world, 'laptop', servers[0], { expose: [] }).json(['hub', 'start']);
  await configure(build.world, 'build', servers[1], { expose: ['codex'] }).json(['hub', 'start']);
  const third = await newNode('third', servers[2]);
  const [claude, codex] = [await laptop.seat('claude'), await build.seat('codex')];
  await Promise.all([claude.ready(), codex.ready(), laptop.world.agent('build/codex'), third.agent('build/codex')]);

  const answer = '了解しました。**完了**です 🎉\nsecond line';
  const question = build.script.cue({ text: answer });
  laptop.script.cue({ text: 'Noted.' }); // So that the two scripts use different cues.
  await claude.say(laptop.script.cue({ text: `タスク完了。@codex --response 次をお願い ${question}` }));
  expect((await laptop.script.heard(answer)).prompt).toContain('[SYNAPSE A2A] response from build/codex');
  await Promise.all([claude.ready(), codex.ready()]);
  expect(build.script.prompts(question)).toMatchObject([{ prompt: expect.stringContaining('from laptop/claude') }]);
  expect(laptop.script.prompts(answer)).toHaveLength(1);
  expect((await third.ask('codex', build.script.cue({ text: 'For the third.' }))).reply).toBe('For the third.');
});

test(`${MESSAGES} messages are typed once each while servers and hubs are killed and a link is cut`, {
  timeout: 900_000,
}, async () => {
  const servers = await startCluster(own);
  const link = await startLink(own, servers[2]);
  const quick = { heartbeat: '500ms' };
  const nodes = [
    await newNode('n0', servers, quick),
    await newNode('n1', [servers[1], servers[2], servers[0]], quick),
    await newNode('n2', link, quick),
  ];
  const agents = nodes.flatMap((world, n) => [0, 1, 2].map((k) => ({ world, node: `n${n}`, name: `a${n}${k}` })));
  for (const { world, name } of agents) await world.startFake(name, { yaml: 'output_routing: { enabled: false }' });
  for (const world of nodes)
    for (const { node, name } of agents.filter((one) => one.world !== world)) await world.agent(`${node}/${name}`);

  const killHub = async (world) => {
    await (await world.hub()).agents();
    process.kill((await hubStatus(world)).pid, 'SIGKILL');
  };
  // The link is healed once the others have seen its node go, so that it was really missed.
  const cutLink = async () => {
    link.cut();
    await nodes[0].agent('n2/a20', { status: 'stopped' });
    link.heal();
  };
  const faults = new Map([
    [500, () => servers[0].kill()],
    [1000, () => killHub(nodes[1])],
    [1500, () => servers[0].start()],
    [2000, cutLink],
    [3000, () => killHub(nodes[0])],
    [3500, () => servers[1].kill()],
    [4000, () => killHub(nodes[2])],
  ]);

  const expected = new Map(agents.map(({ name }) => [name, []]));
  const wrong = [];
  let inTurn = Promise.resolve();
  let next = 0;
  async function sender() {
    while (next < MESSAGES) {
      const n = next++;
      if (faults.has(n)) {
        inTurn = inTurn.then(faults.get(n));
        await inTurn;
      }
      const from = nodes[n % nodes.length];
      const { node, name } = agents.filter(({ world }) => world !== from)[Math.floor(n / nodes.length) % 6];
      expected.get(name).push(`m${n}`);
      const task = await from.ask(`${node}/${name}`, `m${n}`);
      if (task.reply !== `got: m${n}`) wrong.push(task);
    }
  }
  await Promise.all(Array.from({ length: SENDERS }, sender));

  expect(wrong).toEqual([]);
  for (const { world, name } of agents) expect(world.inputsOf(name).sort()).toEqual(expected.get(name).sort());
});
