// /bin/sh is dash on Debian, and bash on macOS, Fedora and Arch.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { isAlive } from '../../../src/system/processes.js';
import { newWorld, SYNAPSE } from '../../support/world.js';
import { SHELLS, withSh } from './other-sh.js';

describe.each(SHELLS)('where /bin/sh is %s', (shell) => {
  const synapse = (world, args: string[]) => world.windowOf(...withSh(shell, process.execPath, [SYNAPSE, ...args]));
  const profile = (world, fields: object) => world.file('program.yaml', JSON.stringify({ name: 'program', ...fields }));
  const running = (world, source: string, fields = {}) =>
    profile(world, { command: 'node', args: [world.file('program.cjs', source)], ...fields });

  /** A person's own shell, with job control, that has just started this profile. */
  async function startedInOwnShell(world, file: string) {
    const window = world.windowOf(...withSh(shell, 'env', ['PS1=own$ ', 'bash', '--norc', '-i']));
    await window.shows('own$');
    window.type(`node ${SYNAPSE} ${file}\r`);
    return window;
  }

  test('an agent starts in the background, answers, passes a check and stops', async () => {
    const world = newWorld();
    expect(await synapse(world, ['start', 'node']).exited).toBe(0);
    const { pid, hostPid } = await world.agent('node', { status: 'idle' });
    expect((await world.ask('node', '6 * 7')).reply).toBe('42');
    expect(await synapse(world, ['send', 'node', '1', '--wait', '--require', 'test -d .']).exited).toBe(0);
    expect((await world.json(['stop', 'node'])).status).toBe('stopped');
    await vi.waitUntil(() => ![pid, hostPid].some(isAlive), { timeout: 60_000 });
  });

  test('a program is suspended and resumed twice, and Ctrl+C then ends it', async () => {
    const world = newWorld();
    const source = `let times = 0;
      process.on('SIGCONT', () => console.log('back', ++times));
      console.log('back', times);
      setInterval(() => {}, 1e6);`;
    const window = await startedInOwnShell(world, running(world, source));
    for (const times of [0, 1]) {
      await window.shows(`back ${times}`);
      window.type('\x1a');
      await window.shows(new RegExp(`back ${times}.*Stopped.*own\\$$`, 's'));
      window.type('fg\r');
    }
    await window.shows('back 2');
    window.type('\x03');
    await window.shows(/back 2.*own\$$/s);
    window.type('echo "status $?"\r');
    await window.shows('status 130');
    expect(window.raw.match(/Stopped/g)).toHaveLength(2);
  });

  test('a REPL in raw mode suspends itself, and takes its mail after fg', async () => {
    const world = newWorld();
    const window = await startedInOwnShell(world, 'node');
    await world.agent('node', { status: 'idle' });
    window.type('\x1a');
    await world.agent('node', { status: 'waiting' });
    await window.shows(/Stopped.*own\$$/s);
    const { id } = await world.send('node', '6 * 7');
    window.type('fg\r');
    expect(await world.task(id, { state: 'completed' })).toMatchObject({ reply: '42' });
  });

  test.each([
    ['exit 7', 7],
    ['exit 147', 147],
    ['kill -INT $$', 130],
    ['kill -TERM $$', 143],
    ['kill -KILL $$', 137],
  ])('`%s` gives the status %i, and the shell adds nothing to the output', async (ending, status) => {
    const world = newWorld();
    const args = ['-c', `printf 'first\\n'; read -r line; printf 'last' >&2; ${ending}`];
    const window = synapse(world, [profile(world, { command: 'sh', args })]);
    await window.shows('first');
    window.type('\r');
    expect(await window.exited).toBe(status);
    expect(window.screen()).toBe('first\n\nlast');
  });

  test("the shell's own variables reach the program unchanged, and do nothing on the way", async () => {
    const world = newWorld();
    const history = 'a command\n'.repeat(2000);
    const env = {
      ENV: world.file('rc', `echo noise; touch ${world.dir}/rc-ran`),
      HISTFILE: world.file('history', history),
      HISTFILESIZE: '5',
      PS1: 'my "prompt" $ \n',
      TMOUT: '1',
      SHELLOPTS: 'errexit:xtrace',
      SHLVL: '7',
      LC_ALL: 'xx_XX.UTF-8',
      'BASH_FUNC_printf%%': '() { echo noise; }',
      'dotted.name': '日本語',
    };
    const source = `require('fs').writeFileSync('env.json', JSON.stringify(process.env)); process.stdout.write('done');
      process.stdin.once('data', () => process.exit(3));`;
    const window = synapse(world, [running(world, source, { env })]);
    expect(await window.shows('done')).toBe('done');
    window.type('\r');
    expect(await window.exited).toBe(3);
    const got = JSON.parse(readFileSync(`${world.work}/env.json`, 'utf8'));
    expect(got).toMatchObject(env);
    expect(Object.keys(got).filter((name) => name.includes('KEPT'))).toEqual([]);
    expect(readFileSync(env.HISTFILE, 'utf8')).toBe(history);
    expect(existsSync(`${world.dir}/rc-ran`)).toBe(false);
  });

  test('a program whose path holds = inherits no ignored signal, and no history file is touched', async () => {
    const world = newWorld();
    const history = 'a command\n'.repeat(2000);
    const files = ['.sh_history', '.bash_history'].map((name) => world.file(name, history));
    const command = world.file('a=b/program', `#!/usr/bin/env bash\necho "[$(trap)$HISTFILE]"; read -r line`);
    chmodSync(command, 0o755);
    expect(await synapse(world, [profile(world, { command })]).shows(']')).toBe('[]');
    for (const file of files) expect(readFileSync(file, 'utf8')).toBe(history);
  });

  test('a killed host takes the program and its session leader with it', async () => {
    const world = newWorld();
    expect(await synapse(world, ['start', 'node']).exited).toBe(0);
    const { pid, hostPid } = await world.agent('node', { status: 'idle' });
    const leader = Number((await world.ask('node', 'process.ppid')).reply);
    expect(isAlive(leader)).toBe(true);
    process.kill(hostPid, 'SIGKILL');
    await vi.waitUntil(() => ![pid, leader].some(isAlive), { timeout: 60_000 });
  });
});
