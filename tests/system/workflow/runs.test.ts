import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentOf, gate } from '../../support/programs.js';
import { answer, ended, latest, start } from '../../support/workflow-runs.js';
import { newWorld } from '../../support/world.js';

test('a run that is killed, or fails, resumes without repeating a finished step', async () => {
  const world = newWorld();
  const { open, opened } = gate();
  const slow = await agentOf(world, 'slow', () => opened);
  const flaky = await agentOf(world, 'flaky', () => (flaky.length === 1 ? Promise.reject(new Error('No.')) : 'b'));
  const last = await agentOf(world, 'last');
  const running = start(
    world,
    `steps:
  - parallel: [{ id: a, to: slow, prompt: A }, { id: b, to: flaky, prompt: B }]
  - { id: c, to: last, prompt: '{{ a.reply }}+{{ b.reply }}' }`,
  );
  await running.printed('stderr', /b: failed/);
  const { id } = await latest(world);
  expect((await world.run(['run', '--resume', id])).stderr).toContain('still going');
  running.child.kill('SIGKILL');
  await running.result;
  expect((await latest(world)).state).toBe('interrupted');

  world.file('flow.yaml', 'changed');
  open('a');
  expect((await world.run(['run', '--resume', id])).code).toBe(1);
  expect((await world.json(['run', '--resume', id])).state).toBe('completed');
  expect([slow.length, flaky.length, last.map(({ content }) => content).join()]).toEqual([1, 2, 'a+b']);

  const { url } = await world.json(['hub', 'status']);
  const headers = { authorization: `Bearer ${(await world.run(['token'])).stdout.trim()}` };
  const read = async (path: string) => (await fetch(url + path, { headers })).json();
  expect(
    (await read(`/api/runs/${id}`)).steps
      .map(({ step, round }) => step + round)
      .sort()
      .join(),
  ).toBe('a1,b1,b2,c1');
  expect((await read('/api/openapi.json')).paths).toHaveProperty(['/api/runs']);
});

test("a result stays one word of a shell's command, and cannot become an option", async () => {
  const world = newWorld();
  const text = `it's "$(touch a)" \`touch b\`; touch c\n!! \\ * 日本語`;
  await agentOf(world, 'source', ({ content }) => (content === 'Text' ? `${text}\x1b` : '--help'));
  await world.start('shell');
  const { steps, error } = await ended(
    start(
      world,
      `steps:
  - { id: a, to: source, prompt: Text }
  - id: echo
    to: shell
    command: printf '[%s]' {{ a.reply }} "{{ a.reply }}" '{{ a.reply }}'
  - { id: b, to: source, prompt: Option }
  - { id: list, to: shell, command: 'ls {{ b.reply }}' }`,
    ),
  );
  expect(steps[1].reply).toBe(`[${text}]`.repeat(3));
  expect(readdirSync(world.work)).toEqual([]);
  expect(error).toContain('could pass for an option');
});

test('a bad workflow is refused with its line and cause, and nothing is sent', async () => {
  const world = newWorld();
  await agentOf(world, 'bot');
  await world.start('shell');
  for (const [step, cause] of [
    ['id: a, to: bot, prompt: x', 'used twice'],
    ['id: b, to: bott, prompt: x', 'Did you mean bot'],
    ['id: b, to: "bot,shell", prompt: x', 'goes to one agent'],
    ['id: b, to: bot, promt: x', 'did you mean "prompt"'],
    ['id: b, to: bot, prompt: "{{ a.scor }}"', 'did you mean "score"'],
    ['id: b, to: bot, prompt: "{{ b.reply }}"', 'has not run by then'],
    ['id: b, to: bot, prompt: "{{ process.exit(1) }}"', 'names no value'],
    ['id: b, to: shell, prompt: "{{ a.reply }}"', 'takes no prompt'],
    ['id: b, to: bot, command: ls', 'shell profile'],
    ['id: b, to: shell, command: ls | wc', 'one program'],
    ['id: b, to: shell, command: "sh -c {{a.reply}}"', 'would be run'],
    ['id: b, to: bot, prompt: x, checks: { require: "{{ a.reply }}" }', 'only inputs'],
    ['id: b, to: bot, prompt: x, checks: { require: "ls {{ inputs.x }}" }', 'takes only letters'],
    ['id: b, to: bot, prompt: x, gates: [{ if: a.score => 1, do: fail }]', 'expected one comparison'],
    ['id: b, to: bot, prompt: x, gates: [{ if: a.score > 1, do: fail }]', 'add a last gate'],
    ['id: b, to: bot, prompt: x, gates: [{ back_to: z }]', 'no step "z"'],
  ]) {
    const first = '{ id: a, to: bot, prompt: x, result: { score: number } }';
    const yaml = `inputs: { x: {} }\nsteps:\n  - ${first}\n  - { ${step} }\n`;
    const { code, stderr } = await start(world, yaml, '--input', 'x=a;b').result;
    expect(stderr).toContain('flow.yaml:4: ');
    expect(stderr).toContain(cause);
    expect(code).toBe(2);
  }
  expect(await world.json(['history'])).toEqual([]);
  expect(await world.json(['run', '--list'])).toEqual([]);
});

test('a stopped hub interrupts a run, which only the owner can resume', async () => {
  const world = newWorld();
  await world.start('shell');
  const running = start(world, 'steps: [{ id: a, to: human, prompt: Well? }]');
  await running.printed('stderr', /sent to human/);
  await world.run(['hub', 'stop']);
  expect(await running.result).toMatchObject({ code: 1, stderr: expect.stringContaining('HUB_STOPPED') });

  const { id, state } = await latest(world);
  expect(state).toBe('interrupted');
  expect((await world.ask('shell', `synapse run --resume ${id}`)).reply).toContain('FORBIDDEN');
  await answer(world, 'Yes.');
  expect(await world.json(['run', '--resume', id])).toMatchObject({ state: 'completed', steps: [{ reply: 'Yes.' }] });
});

test.each([
  [
    'a check',
    '{ id: test, to: writer, prompt: Test., checks: { require: npm tset }, on_failure: { back_to: write } }',
    2,
  ],
  ['a command', '{ id: test, to: shell, command: pytset -q, on_failure: { back_to: write } }', 1],
])('%s that cannot run sends no work back, and asks the person', async (_kind, step, turns) => {
  const world = newWorld();
  const writer = await agentOf(world, 'writer');
  await world.start('shell');
  const running = start(world, `steps:\n  - { id: write, to: writer, prompt: Write. }\n  - ${step}\n`);
  expect((await answer(world, 'stop')).content).toMatch(/test ended with CANNOT_RUN: .*cannot run: "(py)?tset"/);
  expect((await ended(running)).state).toBe('canceled');
  expect(writer).toHaveLength(turns);
});
