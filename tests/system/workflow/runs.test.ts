import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { agentOf, gate } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

function start(world, yaml: string, ...flags: string[]) {
  return world.spawn(['run', world.file('flow.yaml', yaml), '--json', ...flags]);
}
const ended = async ({ result }) => JSON.parse((await result).stdout);
const latest = async (world) => (await world.json(['run', '--list']))[0];

async function answer(world, text: string) {
  const asked = await world.until(async (hub) => (await hub.history({ state: 'input-required' })).tasks[0]);
  await world.run(['reply', asked.id, text]);
  return asked;
}

const REVIEWED = `steps:
  - { id: write, to: writer, prompt: Write. }
  - id: review
    to: critic
    prompt: Review {{ write.reply }}
    result: { score: 0..100 }
    gates:
      - { if: score >= 80, do: continue }
      - { if: score < 50, escalate: 'Only {{ review.score }}', back_to: write }
      - { back_to: write, limit: 1 }
`;

test('gates go back, stop at their limit and escalate; an answer without its fields is asked for again', async () => {
  const world = newWorld();
  const replies = ['Fine.', 'See {"score": "60"}', { score: 79.5 }, { score: 10 }];
  const writer = await agentOf(world, 'writer', () => '{{ inputs.x }}');
  const critic = await agentOf(world, 'critic', () => replies.shift());
  const running = start(world, REVIEWED);
  expect(await answer(world, 'hm')).toMatchObject({
    type: 'ESCALATION',
    content: expect.stringContaining('limit of 1'),
  });
  expect((await answer(world, 'Retry: shorter')).content).toContain('must start with');
  expect((await answer(world, 'stop')).content).toContain('Only 10');

  expect((await ended(running)).state).toBe('canceled');
  expect(critic[0]).toMatchObject({ type: 'TASK_ASSIGNMENT', content: expect.stringContaining('{{ inputs.x }}') });
  expect(critic[1].content).toContain('"score" is missing');
  expect(writer).toHaveLength(3);
  expect(writer[1].content).toContain('score: 60');
  expect(writer[2].content).toContain('The user says: shorter');
});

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

test('canceling a run cancels its task', async () => {
  const world = newWorld();
  await agentOf(world, 'slow', (_task, { signal }) => new Promise((done) => signal.addEventListener('abort', done)));
  const running = start(world, 'steps: [{ id: a, to: slow, prompt: A, on_failure: { back_to: a } }]');
  await running.printed('stderr', /sent to slow/);
  await world.json(['run', '--cancel', (await latest(world)).id]);
  expect(await ended(running)).toMatchObject({ state: 'canceled', steps: [{ state: 'canceled' }] });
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
