import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isAlive } from '../../../src/system/processes.js';
import { freePort } from '../../support/ports.mjs';
import { FAKE_AGENT, newWorld, ROOT, SYNAPSE } from '../../support/world.js';
import { LEFTOVERS } from '../prompt/leftovers.js';
import { BASH, DRAFT, Tmux } from './server.js';

const LINES = `while printf 'lines> '; read -r line; do echo "got $line"; done`;

async function adopted(...flags: string[]) {
  const world = newWorld();
  world.file('home/profiles/shell.yaml', `first_port: ${await freePort()}`);
  const tmux = new Tmux(world);
  const pane = await tmux.open();
  return { world, tmux, pane, agent: await tmux.add('sh', pane, ...flags) };
}

describe("a person's bash", () => {
  test('is recognised, answers, and keeps its size', async () => {
    const { world, tmux, pane, agent } = await adopted('--unit', 'ops', '--group', 'a', 'b');
    expect(agent).toMatchObject({ profile: 'shell', status: 'idle', unit: 'ops', groups: ['a', 'b'], cwd: world.work });
    const task = await world.ask('sh', 'echo $((6 * 7))');
    expect(task).toMatchObject({ state: 'completed', reply: '42', warnings: [{ code: 'READ_FROM_SCREEN' }] });
    expect(tmux.run('display', '-p', '-t', pane, '#{pane_width}x#{pane_height}')).toBe('90x24');
    expect((await world.run(['screen', 'sh'])).stdout).toContain('42');
    expect((await world.run(['attach', 'sh'])).stderr).toContain(`attach -t ${pane}`);
  });

  test('gets text as text, and gives long replies whole', async () => {
    const { world, tmux } = await adopted();
    const text = `it's !! "; kill-server ; #{pane_id} ~ $HOME \\033 日本語\tend;`;
    expect((await world.ask('sh', `cat <<'END'\n${text}\nEND`)).reply).toBe(text);
    const numbers = Array.from({ length: 5000 }, (_, at) => at + 1).join('\n');
    expect((await world.ask('sh', 'seq 5000')).reply).toBe(numbers);
    expect((await world.ask('sh', `echo ${'x'.repeat(6000)} | wc -c`)).reply).toBe('6001');
    for (const word of ['one', 'two']) expect((await world.ask('sh', `printf ${word}`)).reply).toBe(word);
    expect((await world.ask('sh', 'cd /; echo moved')).reply).toBe('moved');
    expect(tmux.run('list-buffers')).toBe('');
  });

  test.each(['echo half', 'cat > '])('holds for the draft "%s", even one older than the adoption', async (draft) => {
    const world = newWorld();
    const tmux = new Tmux(world);
    const pane = await tmux.open();
    await tmux.type(pane, draft);
    expect(await tmux.add('sh', pane)).toMatchObject({ waitingFor: DRAFT });
    const { id } = await world.send('sh', 'echo later');
    await world.agent('sh', { waitingFor: DRAFT, queued: 1 });
    expect(tmux.screen(pane)).toBe(`me@box:work$ ${draft.trimEnd()}`);
    tmux.press(pane, 'C-u');
    await world.task(id, { reply: 'later' });
  });

  test('holds inside an unfinished command, and while another program has the keys', async () => {
    const { world, tmux, pane } = await adopted();
    await tmux.enter(pane, 'echo "open');
    await tmux.shows(pane, /^>$/m);
    await world.agent('sh', { waitingFor: DRAFT });
    const first = await world.send('sh', 'echo first');
    await tmux.enter(pane, 'shut"');
    await world.task(first.id, { reply: 'first' });

    await tmux.enter(pane, `sh -c 'printf "fake$ "; cat > heard'`);
    await world.agent('sh', { status: 'busy' });
    const second = await world.send('sh', 'wc -c < heard');
    tmux.press(pane, 'C-d');
    await world.task(second.id, { reply: '0' });
  });

  test('has its questions answered, and its commands canceled', async () => {
    const { world } = await adopted();
    const asking = await world.send('sh', 'read -p "Go on? [y/n] " word; echo "said $word"');
    await world.task(asking.id, { state: 'input-required' });
    await world.json(['approve', 'sh']);
    expect((await world.task(asking.id, { state: 'completed' })).reply).toContain('said y');

    const endless = await world.send('sh', 'cat');
    await world.task(endless.id, { state: 'working' });
    await world.json(['cancel', endless.id]);
    expect((await world.ask('sh', 'echo next')).reply).toBe('next');
  });

  test.each([
    ['bash', BASH],
    ['zsh', 'env PS1="me@box:%c%# " zsh -f'],
  ])('is judged by the exit status, as %s', async (_, shell) => {
    const world = newWorld();
    const tmux = new Tmux(world);
    const pane = await tmux.open(shell);
    await tmux.add('sh', pane);
    expect(await world.ask('sh', 'false')).toMatchObject({ state: 'failed', error: { data: { exit_code: 1 } } });
    for (const reply of ['raise the default timeout', 'Error: only an example'])
      expect(await world.ask('sh', `echo "${reply}"`)).toMatchObject({ state: 'completed', reply });
    expect((await world.ask('sh', 'printf 50%%')).reply).toBe('50%');
    expect((await world.ask('sh', 'nosuchprogram')).error).toMatchObject({ code: 'COMMAND_NOT_FOUND' });
    for (const broken of ['echo "open', `echo \${unset?}`])
      expect((await world.ask('sh', broken)).state).toBe('failed');

    const { id } = await world.send('sh', `sh -c 'echo run$((1 + 1)); exec sleep 600'`);
    await tmux.shows(pane, 'run2');
    tmux.press(pane, 'C-c');
    expect((await world.task(id, ({ finishedAt }) => finishedAt)).state).toBe('canceled');
  });

  test('answers whatever the last output left, and keeps every line across a clear', async () => {
    const { world } = await adopted();
    for (const [name, output] of Object.entries(LEFTOVERS)) {
      await world.ask('sh', `cat ${world.file('output', output)}`);
      expect(await world.ask('sh', 'echo hello'), name).toMatchObject({ state: 'completed', reply: 'hello' });
    }
    expect((await world.ask('sh', 'echo one; clear; echo two')).reply).toBe('one\ntwo');
  });

  test('is told of a canceled command that ignores SIGINT, which may be theirs by now and is not ended', async () => {
    const { world, tmux, pane } = await adopted();
    const { id } = await world.send('sh', `sh -c 'trap "" INT; echo $$ > pid; echo run$((1 + 1)); read -r line'`);
    await tmux.shows(pane, 'run2');
    await world.json(['cancel', id]);
    await world.agent('sh', { waitingFor: 'a canceled command that still runs' });
    expect(isAlive(Number(readFileSync(join(world.work, 'pid'), 'utf8')))).toBe(true);
    tmux.press(pane, 'Enter');
    expect((await world.ask('sh', 'echo next')).reply).toBe('next');
  });

  test('keeps what they typed ahead when a task is canceled whose own command is over', async () => {
    const { world, tmux, pane } = await adopted();
    const { id } = await world.send('sh', 'echo run$((1 + 1)); until [ -f go ]; do sleep 0.1; done');
    await tmux.shows(pane, 'run2');
    const theirs = 'echo $$ > pid; while :; do echo their$((1 + 1)); sleep 0.1; done';
    tmux.press(pane, `sh ${world.file('theirs.sh', theirs)}`, 'Enter');
    world.file('work/go', '');
    await tmux.shows(pane, 'their2');
    while (!(await world.run(['screen', 'sh'])).stdout.includes('their2'));
    await world.json(['cancel', id]);
    await world.agent('sh', { status: 'waiting' });
    expect(isAlive(Number(readFileSync(join(world.work, 'pid'), 'utf8')))).toBe(true);
  });

  test('speaks as its agent, by command and by library, until it is let go', async () => {
    const { world, tmux, pane } = await adopted();
    await world.start('shell');
    await world.startFake('bob');
    const inPane = `env -i SYNAPSE_HOME=${world.home} ${process.execPath}`;
    const synapse = `${inPane} ${SYNAPSE}`;
    const asking = await world.send('shell', 'read -p "Go on? [y/n] " word');
    await world.task(asking.id, { state: 'input-required' });
    expect((await world.ask('sh', `${synapse} approve shell`)).reply).toContain('FORBIDDEN');
    expect((await world.ask('sh', `${synapse} send shell 'touch ran'`)).reply).toContain('takes no messages from');

    // In a session of its own, as Claude Code runs its commands.
    const script = world.file(
      'send.mjs',
      `import { fork } from 'node:child_process';
       import { connect } from '${ROOT}dist/index.js';
       if (!process.send) fork(process.argv[1], { detached: true });
       else {
         const hub = await connect();
         console.log((await hub.ask('bob', 'hello')).from);
         process.exit();
       }`,
    );
    expect((await world.ask('sh', `${inPane} ${script}`)).reply).toBe('sh');

    const other = await tmux.open();
    tmux.press(other, `${synapse} deny shell`, 'Enter');
    await world.task(asking.id, { state: 'completed' });
    await world.json(['remove', 'sh']);
    tmux.press(pane, `${synapse} send shell 'echo $((6 * 7))' --wait`, 'Enter');
    await tmux.shows(pane, /^42$/m);
  });

  test('is reached through copy mode, a resize, a detach and a move, and its neighbour never is', async () => {
    const { world, tmux, pane } = await adopted();
    const neighbour = tmux.run('split-window', '-h', '-t', pane, '-PF', '#{pane_id}', 'cat');
    tmux.run('set-option', '-w', '-t', pane, 'synchronize-panes', 'on');
    tmux.run('copy-mode', '-t', pane);
    expect((await world.ask('sh', `echo ${'wide'.repeat(30)}`)).reply).toBe('wide'.repeat(30));
    expect(tmux.screen(neighbour)).toBe('');

    tmux.run('set-hook', '-g', 'client-attached', 'wait-for -S back');
    tmux.run('detach-client', '-s', 's0');
    tmux.run('wait-for', 'back');
    expect((await world.ask('sh', 'echo again')).reply).toBe('again');
    tmux.run('new-session', '-d', '-s', 'other', 'cat');
    tmux.run('set-hook', '-g', 'client-attached', 'wait-for -S moved');
    tmux.run('break-pane', '-d', '-s', pane, '-t', 'other:');
    tmux.run('wait-for', 'moved');
    expect(tmux.run('list-clients', '-F', '#{client_session}')).toBe('other');
    expect((await world.ask('sh', 'echo moved')).reply).toBe('moved');
  });
});

describe('coming and going', () => {
  test('stop and remove let the pane go, and restart takes it again', async () => {
    const { world, tmux, pane, agent } = await adopted();
    await world.ask('sh', 'kept=yes; cd /');
    await world.json(['stop', 'sh']);
    const { id } = await world.send('sh', 'echo $kept');
    expect(await world.json(['restart', 'sh'])).toMatchObject({ id: agent.id, pid: agent.pid });
    await world.task(id, { reply: 'yes' });
    expect(await world.json(['restart', 'sh'])).toMatchObject({ status: 'idle', pid: agent.pid });
    await world.json(['remove', 'sh']);
    expect(tmux.run('show-options', '-p', '-t', pane)).toBe('');
    await tmux.enter(pane, 'echo still $kept');
    await tmux.shows(pane, 'still yes');
  });

  test.each([
    ['the pane closes', 'exit', 'NOT_FOUND'],
    ['the shell becomes another program', 'exec cat', 'CONFLICT'],
  ])('when %s the task fails, and restart says why it cannot', async (_, command, code) => {
    const { world, tmux } = await adopted();
    await tmux.open();
    expect((await world.ask('sh', command)).error).toMatchObject({ code: 'AGENT_EXITED' });
    await world.agent('sh', { status: 'stopped' });
    expect(await world.run(['restart', 'sh'])).toMatchObject({ code: 2, stderr: expect.stringContaining(code) });
  });

  test('the end of the server stops the agent, and a later server is not taken for it', async () => {
    const { world, tmux } = await adopted();
    tmux.run('kill-server');
    await world.agent('sh', { status: 'stopped' });
    await tmux.open();
    expect((await world.run(['restart', 'sh'])).stderr).toContain('has ended');
  });

  test('a pane that dies and stays on the screen stops the agent', async () => {
    const { world, tmux, pane, agent } = await adopted();
    tmux.run('set-option', '-p', '-t', pane, 'remain-on-exit', 'on');
    process.kill(agent.pid, 'SIGKILL');
    await world.agent('sh', { status: 'stopped' });
    expect((await world.run(['restart', 'sh'])).stderr).toContain('No program is running');
  });

  test('the pane of a killed host can be adopted again', async () => {
    const { world, agent } = await adopted();
    process.kill(agent.hostPid, 'SIGKILL');
    await world.agent('sh', { status: 'stopped' });
    expect(await world.json(['restart', 'sh'])).toMatchObject({ status: 'idle' });
  });

  test('a missing tmux, server or pane, a taken pane or name and an unsafe profile leave nothing', async () => {
    const world = newWorld();
    const tmux = new Tmux(world);
    const refused = async (args: string[], words: string, options?: object) =>
      expect(await world.run(args, options)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
    await refused(tmux.addArguments('a', '%0'), '"tmux" was not found', { env: { ...world.env, PATH: world.work } });
    await refused(tmux.addArguments('a', '%0'), 'No tmux server');
    expect(existsSync(tmux.socket)).toBe(false);
    const [pane, other] = [await tmux.open(), await tmux.open()];
    for (const wrong of ['%99', 's0:7', 'nowhere;']) await refused(tmux.addArguments('a', wrong), 'no tmux pane');
    await refused(tmux.addArguments('a', pane, '--profile', 'claude'), 'would run every message');
    expect((await world.run(tmux.addArguments('a', pane, '--profile', 'codex'))).stderr).toContain('UNSUPPORTED');

    const raced = await Promise.all(['a', 'b'].map((name) => world.run(tmux.addArguments(name, pane))));
    expect(raced.map(({ code }) => code).sort()).toEqual([0, 2]);
    expect(raced.map(({ stderr }) => stderr).join('')).toContain('already an agent');
    const [only, ...more] = await world.json(['list']);
    expect(more).toEqual([]);
    await refused(tmux.addArguments(only.name, other), 'NAME_TAKEN');
    expect(tmux.run('show-options', '-p', '-t', other)).toBe('');
  });

  test('the server is the one that TMUX names', async () => {
    const world = newWorld();
    const tmux = new Tmux(world);
    await tmux.open();
    await world.json(['add', 'sh', '--tmux', 's0:0.0'], { env: { ...world.env, TMUX: `${tmux.socket},1,0` } });
    expect((await world.ask('sh', 'echo found')).reply).toBe('found');
  });
});

describe('other programs', () => {
  test("an unknown one takes only the owner's messages, and its shell gets none after it", async () => {
    const world = newWorld();
    const tmux = new Tmux(world);
    const script = world.file('lines.sh', LINES);
    const pane = await tmux.open(`sh ${script}; ${BASH}`, 'lines>');
    expect(await tmux.add('lines', pane)).toMatchObject({ profile: 'tmux', status: 'idle' });
    expect((await world.ask('lines', 'one\ntwo')).reply).toBe('got one\ngot two');
    await world.start('shell');
    expect((await world.ask('shell', 'synapse send lines hello')).reply).toContain('takes no messages from');

    tmux.press(pane, 'C-d');
    await tmux.shows(pane, 'me@box');
    await world.send('lines', 'touch ran');
    await world.agent('lines', { status: 'stopped', queued: 1 });
    expect(existsSync(join(world.work, 'ran'))).toBe(false);
  });

  test('one that the person suspends is stopped, and comes back after fg', async () => {
    const world = newWorld();
    const tmux = new Tmux(world);
    const pane = await tmux.open();
    await tmux.enter(pane, `sh ${world.file('lines.sh', LINES)}`);
    await tmux.shows(pane, 'lines>');
    await tmux.add('lines', pane);
    tmux.press(pane, 'C-z');
    await tmux.shows(pane, 'Stopped');
    const { id } = await world.send('lines', 'touch ran');
    await world.agent('lines', { status: 'stopped', queued: 1 });
    await tmux.enter(pane, 'fg');
    await tmux.enter(pane, 'back');
    await tmux.shows(pane, /got back\nlines>/);
    await world.json(['restart', 'lines']);
    await world.task(id, { reply: 'got touch ran' });
  });

  test("a REPL needs no start-up file of Synapse's", async () => {
    const world = newWorld();
    const tmux = new Tmux(world);
    expect(await tmux.add('js', await tmux.open('node', /^>$/m))).toMatchObject({ profile: 'node' });
    expect((await world.ask('js', '[6 * 7].join()')).reply).toBe("'42'");
  });

  test("mentions route from the program's words in a turn of the person's, never from their typing", async () => {
    const world = newWorld();
    const tmux = new Tmux(world);
    await world.start(world.file('bob.yaml', `name: bob\ncommand: node\nargs: [${FAKE_AGENT}]\n`));
    const pane = await tmux.open();
    const profile = world.file('talker.yaml', 'name: talker\nextends: shell\noutput_routing: { enabled: true }\n');
    await tmux.add('sh', pane, '--profile', profile);
    await tmux.enter(pane, '@bob typed by the person 2> /dev/null');
    await tmux.shows(pane, /null\nme@box/);
    await tmux.enter(pane, "printf '@%s said by the program\\n' bob");
    await world.event(({ type }) => type === 'task.finished');
    const tasks = await world.json(['history', '--agent', 'bob']);
    expect(tasks.filter(({ to }) => to === 'bob')).toMatchObject([{ from: 'sh', content: 'said by the program' }]);
  });
});
