import { describe, expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';

const DRAFT = 'a draft in the input box';

async function wrapped(world, args = [], yaml = '') {
  const window = world.window([world.fakeProfile('fake', args, yaml), '--name', 'fake']);
  await world.until(async (hub) =>
    (await hub.agents()).some(({ name, status }) => name === 'fake' && status !== 'starting'),
  );
  return window;
}

/** A plain program in the terminal's line mode. */
function lineProgram(world, before = '') {
  const script = world.file(
    'lines.sh',
    `${before}\nwhile printf 'lines> '; IFS= read -r line; do echo "\${#line}: $line"; done`,
  );
  return world.start(world.file('lines.yaml', `name: lines\ncommand: sh\nargs: [${script}]\n`));
}

function evaluator(world, prompt, before = '') {
  const script = world.file('eval.sh', `${before}\nwhile printf '${prompt}'; read -r line; do eval "$line"; done`);
  return world.start(world.file('eval.yaml', `name: eval\ncommand: sh\nargs: [${script}]\n`));
}

describe('typing', () => {
  test('text that never showed is cleared before it is typed again', async () => {
    const world = newWorld('limits: { retry_backoff: 1ms }');
    const { id } = await lineProgram(world, `stty -echo; mkfifo go; (read x < go; printf '\\nnews\\n$ ') &`);
    const task = await world.send(id, 'once');
    await world.agent('lines', { status: 'busy' });
    world.file('work/go', '\n');
    expect((await world.task(task.id, { state: 'completed' })).reply).toMatch(/4: once$/);
  });

  test('a dropped Enter is pressed again, and two messages never merge', async () => {
    const world = newWorld();
    await world.startFake('fake', { args: ['--drop-enters', '1'] });
    const tasks = await Promise.all([world.ask('fake', 'one'), world.ask('fake', 'two')]);
    expect(tasks.map(({ reply }) => reply)).toEqual(['got: one', 'got: two']);
    expect(world.inputsOf('fake')).toEqual(['one', 'two']);
  });

  test('three lines are one turn where the program takes a paste', async () => {
    const world = newWorld();
    await world.startFake('fake');
    expect((await world.ask('fake', 'a\nb\r\n\nc\x1b[201~\x03')).reply).toMatch(/^got: a\nb\n\nc/);
    expect(world.inputsOf('fake')).toEqual([expect.stringMatching(/^a\nb\n\nc[^\x00-\x1f]*$/)]);
  });

  test('without paste, each line waits for its prompt, and the answers are one reply', async () => {
    const world = newWorld();
    await lineProgram(world);
    expect((await world.ask('lines', 'one\nthree >')).reply).toBe('3: one\n7: three >');
  });

  test('a program that does not echo is answered too', async () => {
    const world = newWorld();
    await lineProgram(world, 'stty -echo');
    expect((await world.ask('lines', 'quiet')).reply).toBe('5: quiet');
  });

  test('a line that line mode would cut is refused, and says why', async () => {
    const world = newWorld();
    await lineProgram(world);
    expect((await world.ask('lines', 'x'.repeat(20_000))).error).toMatchObject({
      code: 'UNDELIVERABLE',
      message: expect.stringContaining('line mode'),
    });
    expect((await world.ask('lines', 'x'.repeat(1000))).reply).toBe(`1000: ${'x'.repeat(1000)}`);
  });

  test.each([
    ['sent', '\r', ['fix the bug in fake> ', 'theirs']],
    ['cleared', '\x15', ['theirs']],
  ])('a draft is untouched, and the message follows once it is %s', async (_, key, inputs) => {
    const world = newWorld();
    const window = await wrapped(world);
    window.type('fix the bug in fake> ');
    await window.shows('fix the bug in');
    const { id } = await world.send('fake', 'theirs', { metadata: { priority: 'critical' } });
    await world.agent('fake', { waitingFor: DRAFT, queued: 1 });
    expect((await world.run(['list'])).stdout).toContain(DRAFT);
    expect(window.screen()).toBe('fake> fix the bug in fake>');
    window.type(key);
    await world.task(id, { state: 'completed' });
    expect(world.inputsOf('fake')).toEqual(inputs);
  });

  test('no byte reaches a first-run menu, and delivery follows the answer', async () => {
    const world = newWorld();
    expect((await world.startFake('fake', { args: ['--menu'] })).status).toBe('waiting');
    const { id } = await world.send('fake', 'hello', { metadata: { priority: 5 } });
    const window = world.window(['attach', 'fake']);
    await window.shows('Choose a theme');
    window.type('\r');
    await world.task(id, { state: 'completed' });
    expect(world.inputsOf('fake')).toEqual([{ dialogKey: '\r' }, 'hello']);
  });

  test.each(['menu', 'ask'])(
    'a dialog (%s) in a turn needs a person, and not even a critical message answers it',
    async (action) => {
      const world = newWorld();
      const window = await wrapped(world);
      const first = await world.send('fake', action);
      await world.task(first.id, { state: 'input-required' });
      const { id } = await world.send('fake', 'urgent', { metadata: { priority: 5 } });
      await world.agent('fake', { status: 'waiting', queued: 1 });
      window.type('\r');
      await world.task(id, { state: 'completed' });
      expect(world.inputsOf('fake')).toEqual([action, { dialogKey: '\r' }, 'urgent']);
    },
  );

  test('an interrupted message that the program puts back is not left in the box', async () => {
    const world = newWorld();
    await world.startFake('fake');
    const first = await world.send('fake', `wait ${world.dir}/never`);
    await world.task(first.id, { state: 'working' });
    expect((await world.ask('fake', 'second', { priority: 'critical' })).reply).toBe('got: second');
    expect((await world.task(first.id, {})).state).toBe('canceled');
  });

  test("a turn that the person started is not interrupted by an agent's critical message", async () => {
    const world = newWorld();
    const window = await wrapped(world);
    const hub = await world.hub();
    await hub.serve(
      { name: 'other' },
      async () => (await hub.route({ target: 'fake', content: 'from an agent', metadata: { priority: 5 } })).id,
    );
    window.type(`wait ${world.dir}/go\r`);
    await world.agent('fake', { status: 'busy' });
    await world.ask('other', 'go');
    world.file('go', '');
    await window.shows(/released[\s\S]*got: from an agent/);
  });
});

describe('reading', () => {
  test('output without a final line feed is kept in front of a prompt of one character', async () => {
    const world = newWorld();
    await evaluator(world, '> ');
    for (const text of ['got hello', '42', '43', 'word'])
      expect((await world.ask('eval', `printf '${text}'`)).reply).toBe(text);
  });

  test.each(['50%', '<html>'])('output that pauses after %s does not end the turn', async (paused) => {
    const world = newWorld();
    await evaluator(world, '>>> ');
    expect((await world.ask('eval', `printf %s '${paused}'; sleep 0.5; echo ' done'`)).reply).toBe(`${paused} done`);
  });

  test('a spinner above a visible prompt is still working', async () => {
    const world = newWorld();
    const window = await wrapped(world);
    await world.ask('fake', 'say the old answer');
    const { id } = await world.send('fake', `spin ${world.dir}/go`);
    await window.shows('frame 15');
    expect((await world.task(id, {})).state).toBe('working');
    world.file('go', '');
    expect((await world.task(id, { state: 'completed' })).reply).toBe('the new answer');
  });

  test('each of 30 long replies has its own lines only, across a full repaint', async () => {
    const world = newWorld();
    (await wrapped(world)).resize(80, 24);
    for (let turn = 1; turn <= 30; turn++) {
      const { reply } = await world.ask('fake', `lines turn${turn} 100${turn === 17 ? ' repaint' : ''}`);
      expect(reply.split('\n')).toEqual(Array.from({ length: 100 }, (_, n) => `turn${turn} ${n + 1}`));
    }
  });

  test("the patterns decide where the program gives no status, with the profile's own after the shipped", async () => {
    const world = newWorld();
    const yaml = 'error_detection: { additional_patterns: [{ pattern: "quota \\\\d+", code: QUOTA }] }';
    await world.startFake('fake', { yaml });
    expect((await world.ask('fake', 'say ok\\nPermission denied: /x')).error).toMatchObject({
      code: 'PERMISSION_DENIED',
      message: 'Permission denied: /x',
    });
    expect((await world.ask('fake', 'say over quota 7')).error.code).toBe('QUOTA');
    expect(await world.ask('fake', 'say Warning: old flag')).toMatchObject({
      state: 'completed',
      warnings: [{ data: { severity: 'warning' } }],
    });
    expect((await world.ask('fake', 'say HTTP 429 means slow down; 0 tests failed')).state).toBe('completed');
  });

  test('SYNAPSE_ERROR_DETECTION beats the profile', async () => {
    const world = newWorld();
    await world.startFake('fake', { env: { ...world.env, SYNAPSE_ERROR_DETECTION: 'false' } });
    expect((await world.ask('fake', 'say Error: no')).state).toBe('completed');
  });

  test('a program that dies in a turn fails it, with its last words', async () => {
    const world = newWorld();
    await world.startFake('fake');
    expect(await world.ask('fake', 'die 9')).toMatchObject({
      state: 'failed',
      reply: 'last words',
      error: { code: 'AGENT_EXITED' },
    });
  });
});

describe('mentions', () => {
  const ROUTING = 'output_routing: { enabled: true, ignore_patterns: [SKIP] }';

  async function listener(world) {
    const heard = [];
    await (await world.hub()).serve({ name: 'peer' }, ({ content }) => void heard.push(content));
    const hears = (content) =>
      world.event(({ type, task }) => type === 'task.finished' && task.to === 'peer' && task.content === content);
    return { heard, hears };
  }

  test("route from the program's own words, once, and never from an echo or a redraw", async () => {
    const world = newWorld();
    const { heard, hears } = await listener(world);
    const window = await wrapped(world, [], ROUTING);
    await world.ask('fake', 'say Done.\\n@peer delivered turn\\n@peer SKIP this');
    window.type('say nothing\r');
    await window.shows(/^nothing\nfake>$/m);
    window.paste('lines x 1 repaint\n@peer only typed');
    window.type('\r');
    await window.shows('x 1\nfake>');
    window.type("say @peer person's turn\r");
    await hears("person's turn");
    await world.ask('fake', `later ${world.dir}/go @peer unprompted`);
    world.file('go', '');
    await hears('unprompted');
    expect(heard).toEqual(['delivered turn', "person's turn", 'unprompted']);
  });

  test('are off unless the profile or the environment turns them on', async () => {
    const world = newWorld();
    const { heard, hears } = await listener(world);
    await world.startFake('off');
    await world.startFake('on', { env: { ...world.env, SYNAPSE_OUTPUT_ROUTING: 'true' } });
    await world.ask('off', 'say @peer from off');
    await world.ask('on', 'say @peer from on');
    await hears('from on');
    expect(heard).toEqual(['from on']);
  });
});
