// A home that is deleted, full or damaged under running agents.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test, vi } from 'vitest';
import { isAlive } from '../../../src/system/processes.js';
import { agentOf } from '../../support/programs.js';
import { newWorld, SYNAPSE } from '../../support/world.js';
import { modelWorld } from '../model/support.js';

// Nothing announces the end of a process that is not our child.
const allEnd = (pids: number[]) => vi.waitFor(() => expect(pids.filter(isAlive)).toEqual([]), { timeout: 60_000 });

async function withAgents() {
  const { world, start } = await modelWorld();
  const [shell, model] = [await world.start('shell'), await start()];
  const pids = [shell.pid, shell.hostPid, model.hostPid];
  world.onClose(() => pids.filter(isAlive).map((pid) => process.kill(pid, 'SIGKILL')));
  return { world, pids, hubPid: (await world.json(['hub', 'status'])).pid };
}

describe('the hub ends with its agents', () => {
  test('when its home is deleted, which stays deleted', async () => {
    const { world, pids, hubPid } = await withAgents();
    await world.task((await world.send('shell', 'sleep 600')).id, { state: 'working' });
    rmSync(world.home, { recursive: true });
    await allEnd([hubPid, ...pids]);
    expect(existsSync(world.home)).toBe(false);
  });

  test.each(['synapse.db', 'synapse.db-wal'])('when %s is deleted, and acknowledges nothing more', async (name) => {
    const { world, pids, hubPid } = await withAgents();
    await world.ask('shell', 'echo before');
    rmSync(join(world.home, name));
    await expect(world.send('shell', 'echo lost')).rejects.toMatchObject({
      code: expect.stringMatching(/STORE_UNAVAILABLE|HUB_STOPPED/),
    });
    await allEnd([hubPid, ...pids]);
    const kept = name === 'synapse.db' ? [] : [{ reply: 'before' }];
    expect(await world.json(['history'])).toMatchObject(kept);
  });

  test('when its database is moved, which then holds all that was acknowledged', async () => {
    const world = newWorld();
    await (await agentOf(world, 'away')).close();
    await world.send('away', 'kept');
    const { pid } = await world.json(['hub', 'status']);
    const moved = join(world.dir, 'moved.db');
    renameSync(join(world.home, 'synapse.db'), moved);
    await allEnd([pid]);
    const db = new DatabaseSync(moved);
    expect(db.prepare('SELECT content FROM messages').all()).toEqual([{ content: 'kept' }]);
    db.close();
  });
});

test('agents end when their home is deleted while the hub is stopped', async () => {
  const { world, pids } = await withAgents();
  await world.json(['hub', 'stop']);
  rmSync(world.home, { recursive: true });
  await allEnd(pids);
  expect(existsSync(world.home)).toBe(false);
});

test('agents end when a folder above their home is moved while the hub is stopped', async () => {
  const world = newWorld('', 'above/home');
  const { pid, hostPid } = await world.start('shell');
  world.onClose(() => [pid, hostPid].filter(isAlive).map((left) => process.kill(left, 'SIGKILL')));
  await world.json(['hub', 'stop']);
  renameSync(dirname(world.home), join(world.dir, 'moved'));
  await allEnd([pid, hostPid]);
});

test('the hub mends a socket that was deleted', async () => {
  const world = newWorld();
  const { pid, socket } = await world.json(['hub', 'start']);
  rmSync(socket);
  await world.json(['list']);
  expect((await world.json(['hub', 'status'])).pid).toBe(pid);
});

test('on a full disk, `start` fails with the cause', async () => {
  const world = newWorld();
  // A limit on the size of files fails a write as a full disk does, and needs no root.
  execFileSync('sh', ['-c', `ulimit -f 2000; node ${SYNAPSE} hub start`], { env: world.environment() });
  await (await agentOf(world, 'away')).close();
  const fits = (size: number) => world.send('away', 'x'.repeat(size)).then(Boolean, () => false);
  for (const size of [100_000, 1]) while (await fits(size));
  // What room is left goes to the smallest write there is.
  const hub = await world.hub();
  for (let n = 0; await hub.serve({ name: `filler-${n}` }, () => '').then(Boolean, () => false); n++);

  expect(await world.run(['start', 'node'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/STORE_UNAVAILABLE.*free space/),
  });
});

describe('with a damaged database', () => {
  async function damaged() {
    const { world, pids } = await withAgents();
    await world.json(['hub', 'stop']);
    copyFileSync(world.file('junk', 'not a database, '.repeat(500)), join(world.home, 'synapse.db'));
    return { world, pids };
  }

  test('`stop --all` stops the agents, and says what is wrong', async () => {
    const { world, pids } = await damaged();
    const { code, stdout, stderr } = await world.run(['stop', '--all']);
    expect([code, stdout.match(/shell|gpt5/g).sort()]).toEqual([0, ['gpt5', 'shell']]);
    expect(stderr).toContain('corrupt');
    await allEnd(pids);
  });

  test('`stop` stops only the agent that it names', async () => {
    const { world, pids } = await damaged();
    expect(await world.run(['stop', 'nobody'])).toMatchObject({ code: 1, stderr: expect.stringContaining('corrupt') });
    const cwd = dirname(world.file('other/README', ''));
    execFileSync('git', ['init', '-q'], { cwd, env: world.env });
    expect((await world.run(['stop', 'shell'], { cwd })).code).toBe(1);
    expect(await world.json(['stop', 'shell'])).toMatchObject({ name: 'shell', status: 'stopped' });
    await allEnd(pids.slice(0, 2));
    expect(isAlive(pids[2])).toBe(true);
  });
});
