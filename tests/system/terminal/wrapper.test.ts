import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isAlive } from '../../../src/system/processes.js';
import { newWorld, SYNAPSE } from '../../support/world.js';

const synapse = `node ${SYNAPSE}`;

/** A person's own shell, with job control. */
async function ownShell(world) {
  const window = world.windowOf('bash', ['--norc', '-i'], { env: { ...world.env, PS1: 'own$ ' } });
  await window.shows('own$');
  return window;
}

function script(world, source) {
  return world.file('program.yaml', `name: program\ncommand: node\nargs: [${world.file('program.cjs', source)}]\n`);
}

describe('the wrapper', () => {
  test('passes every byte in both directions unchanged', async () => {
    const world = newWorld();
    const colours = '\x1b[38;2;1;2;3mred\x1b[0m\x1b]8;;http://a\x07link\x1b]8;;\x07 日本語';
    const profile = script(
      world,
      `process.stdin.setRawMode(true);
       require('child_process').execSync('stty -opost', { stdio: 'inherit' });
       let seen = '';
       process.stdin.on('data', (bytes) => {
         seen += bytes.toString('hex');
         require('fs').writeFileSync('seen', seen);
         process.stdout.write('[' + seen.length / 2 + ']');
       });
       process.stdout.write(${JSON.stringify(`${colours}\nready`)});`,
    );
    const window = world.window([profile]);
    await window.shows('ready');
    expect(window.raw).toBe(`${colours}\nready`);

    const kanji = Buffer.from('語');
    const keys = [
      kanji.subarray(0, 1),
      kanji.subarray(1),
      '\x03\x1a\x1d\x1b[A',
      '\x1b[200~a\rb\x1b[201~',
      '\x1b[<0;3;4M',
      Buffer.of(0xff, 0),
    ];
    let sent = Buffer.alloc(0);
    for (const key of keys) {
      sent = Buffer.concat([sent, Buffer.from(key)]);
      window.type(key);
      await window.shows(`[${sent.length}]`);
    }
    expect(readFileSync(`${world.work}/seen`, 'utf8')).toBe(sent.toString('hex'));
  });

  test("lets only the person's terminal answer a query, and answers it itself in the background", async () => {
    const world = newWorld();
    const profile = script(
      world,
      `process.stdin.setRawMode(true);
       let answers = '';
       process.stdin.on('data', (bytes) => {
         answers += bytes;
         if (answers.endsWith('c')) process.stdout.write('reports: ' + answers.match(/R/g).length + '\\r\\n> ');
       });
       process.stdout.write('\\x1b[6n\\x1b[c');`,
    );
    expect(await world.window([profile]).shows('reports:')).toContain('reports: 1');
    const { name } = await world.start(profile);
    expect((await world.json(['screen', name])).screen).toContain('reports: 1');
  });

  test.each([
    ['process.exit(7)', 7],
    ['process.kill(process.pid, "SIGKILL")', 137],
  ])('exits as the program does: %s', async (source, code) => {
    const world = newWorld();
    expect(await world.window([script(world, source)]).exited).toBe(code);
  });

  test('turns Ctrl+C into SIGINT for a program in line mode', async () => {
    const world = newWorld();
    const window = world.window([script(world, 'console.log("ready"); setInterval(() => {}, 1e6)')]);
    await window.shows('ready');
    window.type('\x03');
    expect(await window.exited).toBe(130);
  });

  test('suspends with the program, holds messages meanwhile, and goes on after fg', async () => {
    const world = newWorld();
    const window = await ownShell(world);
    window.type(`${synapse} ${world.fakeProfile('fake')}\r`);
    await world.agent('fake', { status: 'idle' });
    window.type('suspend\r');
    await window.shows(/Stopped[\s\S]*own\$$/);
    expect((await world.agent('fake', { status: 'waiting' })).waitingFor).toContain('fg');
    const { id } = await world.send('fake', 'hello');
    window.type('fg\r');
    await window.shows('resumed');
    expect(await world.task(id, { state: 'completed' })).toMatchObject({ reply: 'got: hello' });
  });

  test.each([
    ['the program is killed', ({ pid }) => process.kill(pid, 'SIGKILL'), 137],
    ['the wrapper gets SIGTERM', ({ hostPid }) => process.kill(hostPid, 'SIGTERM'), 143],
  ])('restores the terminal when %s', async (_, end, code) => {
    const world = newWorld();
    const window = world.windowOf('sh', [
      '-c',
      `stty -g; ${synapse} ${world.fakeProfile('fake')}; echo "status $?"; stty -g; echo end; read x`,
    ]);
    const agent = await world.agent('fake', { status: 'idle' });
    window.type('modes\r');
    await window.shows({
      test: (screen) => window.xterm.buffer.active.type === 'alternate' && screen.endsWith('fake>'),
    });
    expect(window.xterm.modes).toMatchObject({ mouseTrackingMode: 'vt200', bracketedPasteMode: true });

    end(agent);
    const screen = await window.shows('end');
    expect(screen).toContain(`status ${code}`);
    const [before, after] = window.raw.match(/([0-9a-f]+:)+[0-9a-f]+\r/g);
    expect(after).toBe(before);
    expect(window.xterm.buffer.active.type).toBe('normal');
    expect(window.xterm.modes).toMatchObject({
      mouseTrackingMode: 'none',
      bracketedPasteMode: false,
      sendFocusMode: false,
    });
    for (const undone of ['\x1b[<1u', '\x1b[?25h', '\x1b[>4;0m']) expect(window.raw).toContain(undone);
    expect(isAlive(agent.pid)).toBe(false);
  });

  test('passes a resize on in the middle of a reply, and loses or doubles no line', async () => {
    const world = newWorld();
    const window = world.window([world.fakeProfile('fake')]);
    await world.agent('fake', { status: 'idle' });
    const { id } = await world.send('fake', `halves ${world.dir}/go`);
    await window.shows('w 60');
    window.resize(70, 20);
    await window.shows('resized to 70');
    world.file('go', '');
    const { reply } = await world.task(id, { state: 'completed' });
    const half = (from) => Array.from({ length: 60 }, (_, i) => `${'w'.repeat(150)} ${from + i}`);
    expect(reply.split('\n')).toEqual([...half(1), 'resized to 70', ...half(61)]);
  });

  test('exits, and leaves no agent, when the run cannot be prepared', async () => {
    const world = newWorld();
    const profile = world.file(
      'broken.yaml',
      "name: broken\nextends: opencode\ncommand: sh\nenv: { OPENCODE_CONFIG_CONTENT: '{' }",
    );
    expect(await world.window([profile]).exited).toBeGreaterThan(0);
    expect(await world.json(['list'])).toEqual([]);
  });

  test('needs a terminal, and says what to use instead', async () => {
    const { code, stderr } = await newWorld().run(['shell']);
    expect(code).toBe(2);
    expect(stderr).toContain('synapse start shell');
  });
});

describe('in the background', () => {
  test('attach shows the screen, takes keys, and leaves the agent running', async () => {
    const world = newWorld();
    await world.startFake('fake');
    await world.ask('fake', 'earlier');
    const window = world.window(['attach', 'fake']);
    await window.shows('got: earlier');
    expect(window.xterm.modes.bracketedPasteMode).toBe(true);
    window.type('size\r');
    await window.shows('100x32');
    window.type('\x1d');
    expect(await window.exited).toBe(0);
    expect(window.xterm.modes.bracketedPasteMode).toBe(false);
    expect((await world.ask('fake', 'again')).reply).toBe('got: again');
    expect((await world.run(['screen', 'fake'])).stdout).toContain('100x32');
  });

  test('stop ends the whole process tree, also what ignores signals or has lost its parent', async () => {
    const world = newWorld();
    const agent = await world.start('shell');
    const { reply } = await world.ask(
      'shell',
      `sleep 600 & echo pid $!
       (nohup sleep 600 >/dev/null 2>&1 & echo pid $!)
       (trap '' TERM HUP; exec sleep 600) & echo pid $!
       python3 -c 'import os, time; pid = os.fork(); pid and print("pid", pid, flush=True); pid or os.setsid(); time.sleep(600)' > pids &
       until [ -s pids ]; do :; done; cat pids`,
    );
    const pids = [...reply.matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));
    expect(pids.filter(isAlive)).toHaveLength(4);
    expect((await world.json(['stop', 'shell'])).status).toBe('stopped');
    expect([...pids, agent.pid].filter(isAlive)).toEqual([]);
  });

  test("an agent has its starter's environment and folder, and the hub has neither", async () => {
    const world = newWorld();
    await world.start('shell', [], { env: { ...world.env, FIRST_SECRET: 'one' } });
    await world.start('shell', ['--cwd', world.dir], { env: { ...world.env, SECOND: 'two' } });
    expect((await world.ask('shell-2', 'echo "$FIRST_SECRET/$SECOND $PWD"')).reply).toBe(`/two ${world.dir}`);
    const { pid } = await world.json(['hub', 'status']);
    expect((await world.ask('shell', `ps eww -p ${pid}`)).reply).toMatch(/^(?![\s\S]*FIRST_SECRET)[\s\S]*SYNAPSE_HOME/);
  });
});
