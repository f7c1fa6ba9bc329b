import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { newWorld, World } from '../../support/world.js';

const TEXT = `日本語 😀 "quoted" 'single' \\back $HOME !bang \`tick\`\tTAB`;
const LONG = 'あいうえお0123456789'.repeat(1000);
const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const REPLS = {
  shell: {
    print: (text) => `printf %s ${shellWord(text)}`,
    severalLines: 'double() {\n\techo $(($1 * 2))\n}\n\necho first\ndouble 21',
    count: 'seq 1 5000',
    fail: 'echo first; ls /no/such/folder',
    unfinished: 'echo "open',
    hang: 'echo started; sleep 600',
    exit: 'exit 3',
  },
  node: {
    print: (text) => `void process.stdout.write(${JSON.stringify(text)})`,
    severalLines: 'function double(n) {\n\treturn n * 2\n}\n\nconsole.log("first")\nawait double(21)',
    count: 'for (let n = 1; n <= 5000; n++) console.log(n)',
    fail: 'console.log("first"); await Promise.reject(new TypeError("no"))',
    unfinished: 'double(',
    hang: 'console.log("started"); for (;;);',
    exit: 'process.exit(3)',
  },
  python: {
    print: (text) => `print(${JSON.stringify(text)}, end="")`,
    severalLines: 'def double(n):\n\treturn n * 2\n\nprint("first")\ndouble(21)',
    count: 'for n in range(1, 5001): print(n)',
    fail: 'print("first"); 1 / 0',
    unfinished: 'double(',
    hang: 'import time; print("started"); time.sleep(600)',
    exit: 'import os; os._exit(3)',
  },
};

describe.each(Object.entries(REPLS))('the %s profile', (name, say) => {
  const world = new World();
  beforeAll(() => world.start(name));
  afterAll(() => world.close());

  test.each([
    ['awkward characters', TEXT],
    ['20 KB on one line', LONG],
    ['a line that looks like its prompt', '>>> \n> \n$ \nend'],
    ['talk of errors', 'HTTP 429 and 0 tests failed\nError: only an example'],
  ])('returns %s exactly', async (_, text) => {
    expect(await world.ask(name, say.print(text))).toMatchObject({ state: 'completed', reply: text, error: null });
  });

  test('takes several lines as one unit', async () => {
    expect(await world.ask(name, say.severalLines)).toMatchObject({
      state: 'completed',
      reply: 'first\n42',
      attempts: 1,
    });
  });

  test('returns a reply longer than the scrollback', async () => {
    const { reply } = await world.ask(name, say.count);
    expect(reply.split('\n')).toEqual(Array.from({ length: 5000 }, (_, n) => String(n + 1)));
  });

  test('fails a task that fails, and keeps its output', async () => {
    expect(await world.ask(name, say.fail)).toMatchObject({
      state: 'failed',
      reply: expect.stringMatching(/^first\n./),
    });
  });

  test('fails unfinished input instead of waiting for the rest', async () => {
    expect((await world.ask(name, say.unfinished)).state).toBe('failed');
    expect((await world.ask(name, say.print('next'))).reply).toBe('next');
  });

  test('gives each of 20 senders at once its own answer', async () => {
    const texts = Array.from({ length: 20 }, (_, n) => `sender ${n}`);
    const tasks = await Promise.all(texts.map((text) => world.ask(name, say.print(text))));
    expect(tasks.map(({ reply }) => reply)).toEqual(texts);
  });

  test('is interrupted by a critical message', async () => {
    const window = world.window(['attach', name]);
    const { id } = await world.send(name, say.hang);
    await window.shows(/^started$/m);
    expect((await world.ask(name, say.print('urgent'), { priority: 5 })).reply).toBe('urgent');
    expect(await world.task(id, {})).toMatchObject({ state: 'canceled' });
    await window.close();
  });

  test('fails the task as AGENT_EXITED when the program ends', async () => {
    expect((await world.ask(name, say.exit)).error).toMatchObject({
      code: 'AGENT_EXITED',
      message: expect.stringContaining('3'),
    });
    await world.agent(name, { status: 'stopped' });
  });
});

describe('a shell', () => {
  test.each(['emacs', 'vi'])("takes a message as text after the person's Esc, in %s mode", async (mode) => {
    const world = newWorld();
    const window = world.window(['shell']);
    await window.shows('work');
    window.type(`set -o ${mode}; echo mode set\r`);
    await window.shows(/^mode set$/m);
    await world.agent('shell', { status: 'idle', waitingFor: null });
    const events = (await world.hub()).events();
    await world.agent('shell'); // By now the hub has fixed where the events start.
    window.type('\x1b');
    for await (const { agent } of events) if (agent?.waitingFor) break;
    expect((await world.ask('shell', 'echo six')).reply).toBe('six');
  });

  test('keeps working when a sourced file sets a prompt of its own', async () => {
    const world = newWorld();
    await world.start('shell');
    await world.ask('shell', 'PS1="mine> "; PS0=; PROMPT_COMMAND=true');
    expect(await world.ask('shell', 'echo out; false')).toMatchObject({ state: 'failed', reply: 'out' });
  });

  test('names the code from the output, and reports the exit status', async () => {
    const world = newWorld();
    await world.start('shell');
    expect((await world.ask('shell', 'nosuchprogram')).error).toMatchObject({
      code: 'COMMAND_NOT_FOUND',
      data: { exit_code: 127 },
    });
    expect((await world.ask('shell', '(exit 4)')).error).toMatchObject({
      code: 'EXECUTION_FAILED',
      data: { exit_code: 4 },
    });
  });

  test("holds a message for the person's draft, and not for a background job's output", async () => {
    const world = newWorld();
    const window = world.window(['shell']);
    await window.shows('work');
    window.type('mkfifo go; (cat go &)\recho my dra');
    await window.shows(/[$#] echo my dra/);
    const { id } = await world.send('shell', 'echo theirs');
    await world.agent('shell', { waitingFor: 'a draft in the input box', queued: 1 });
    window.type('ft\r');
    expect((await world.task(id, { state: 'completed' })).reply).toBe('theirs');
    expect(window.screen()).toMatch(/^my draft$/m);

    world.file('work/go', 'from the background\n');
    await window.shows('from the background');
    expect((await world.ask('shell', 'echo still')).reply).toBe('still');
  });

  test('asks the person when a command does, and takes approve and deny', async () => {
    const world = newWorld();
    await world.start('shell');
    for (const [command, word] of [
      ['approve', 'y'],
      ['deny', 'n'],
    ]) {
      const { id } = await world.send('shell', 'read -p "Go on? [y/N] " answer; echo "said $answer"');
      expect((await world.task(id, { state: 'input-required' })).question).toBe('Go on? [y/N]');
      await world.json([command, 'shell']);
      expect((await world.task(id, { state: 'completed' })).reply).toContain(`said ${word}`);
    }
    expect(await world.run(['approve', 'shell'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('NO_PROMPT'),
    });
  });

  test("cancels the task on the person's Ctrl+C", async () => {
    const world = newWorld();
    const window = world.window(['shell']);
    await world.agent('shell', { status: 'idle' });
    const { id } = await world.send('shell', 'sh -c "echo started; exec sleep 600"');
    await window.shows(/^started$/m);
    window.type('\x03');
    expect((await (await world.hub()).task(id, { wait: true })).state).toBe('canceled');
  });

  test("leaves a message sent with --no-enter as the person's draft", async () => {
    const world = newWorld();
    const window = world.window(['shell']);
    await world.agent('shell', { status: 'idle' });
    expect((await world.json(['send', 'shell', 'echo drafted', '--no-enter', '--wait']))[0].state).toBe('completed');
    const { id } = await world.send('shell', 'echo next');
    await world.agent('shell', { waitingFor: 'a draft in the input box', queued: 1 });
    window.type('\r');
    await window.shows(/^drafted$/m);
    expect((await world.task(id, { state: 'completed' })).reply).toBe('next');
  });

  test('cuts a huge reply, marks the cut, and lets the hub answer meanwhile', async () => {
    const world = newWorld('limits: { reply_bytes: 100000 }');
    await world.start('shell');
    const answer = world.ask('shell', 'yes 日本語の行 | head -c 20000000');
    expect(await world.json(['list'])).toHaveLength(1);
    const { state, reply, warnings } = await answer;
    expect([state, warnings.map(({ code }) => code)]).toEqual(['completed', ['REPLY_CUT']]);
    expect(reply).toBe('日本語の行\n'.repeat(6250));
    expect((await world.ask('shell', 'echo next')).reply).toBe('next');
  });
});
