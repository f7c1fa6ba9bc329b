import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../../src/index.js';
import { byTaskPrefix, threadsByPrefix } from '../../../src/store/prefixes.js';
import { SqliteFile } from '../../../src/store/sqlite.js';
import { tasksAfter, unfinishedTasks } from '../../../src/store/thread-tasks.js';
import { caller } from '../../support/a2a.js';
import { access, call } from '../../support/http.js';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, gate } from '../../support/programs.js';
import { ended, start } from '../../support/workflow-runs.js';

const short = (id: string) => id.slice(0, -2);

async function open() {
  const world = newWorld();
  const { url } = await agentOf(world, 'echo', ({ content }) => (content === 'hang' ? gate().opened : content));
  return { world, hub: await world.hub(), url };
}

test('the start of an id does at every door but A2A', async () => {
  const { world, hub, url } = await open();
  const done = await world.ask('echo', 'one');
  expect((await world.json(['task', short(done.id)])).id).toBe(done.id);
  // A thread and its first task begin alike, and both mean that thread.
  expect((await hub.thread(done.id.slice(0, 4))).id).toBe(done.threadId);
  expect((await hub.history({ thread: short(done.threadId) })).tasks).toMatchObject([{ id: done.id }]);
  const { headers, token } = await access(world);
  expect((await call(`${url}/tasks/${short(done.id)}`, { headers })).body.id).toBe(done.id);
  expect((await caller(url, token).rpc('GetTask', { id: short(done.id) })).error.code).toBe(-32001);

  const [asked, hanging] = [await world.send('human', 'well?'), await world.send('echo', 'hang')];
  expect((await world.run(['reply', short(asked.id), 'yes'])).stdout).toBe(`Answered task ${asked.id}.\n`);
  expect((await world.run(['cancel', short(hanging.id)])).stdout).toContain(hanging.id);
  expect(await world.json(['forget', short(done.id)])).toEqual({ threadId: done.threadId, tasks: 1 });
});

test('a run is found by its start', async () => {
  const { world } = await open();
  const run = await ended(start(world, 'name: one\nsteps:\n  - { id: a, to: echo, prompt: hi }\n'));
  expect((await world.json(['run', '--show', short(run.id)])).id).toBe(run.id);
  expect((await world.json(['thread', short(run.id)])).id).toBe(run.id);
});

test('an ambiguous one is refused with the candidates, and changes nothing', async () => {
  const { world, hub } = await open();
  const tasks = [await world.send('human', 'one'), await world.send('human', 'two')];
  for (const command of ['cancel', 'thread', 'forget']) {
    const { code, stderr } = await world.run([command, tasks[0].id[0]]);
    expect(code).toBe(2);
    for (const { id, threadId } of tasks) expect(stderr).toContain(command === 'cancel' ? id : threadId);
  }
  expect((await hub.history({ state: 'input-required' })).tasks).toHaveLength(2);
  for (const word of ['%', '_', '*']) await expect(hub.task(word)).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test("a whole id wins, and a caller's name for a thread is shortened only to read it", async () => {
  const { world, hub } = await open();
  const joined = async (threadId?: string) => (await world.send('echo', 'hi', { threadId })).threadId;
  const made = await joined();
  expect(await joined(short(made))).toBe(made);
  for (const name of [made.slice(0, 7), 'the-review-2', 'the-review']) expect(await joined(name)).toBe(name);
  expect((await hub.thread('the-review')).id).toBe('the-review');
  await world.json(['forget', 'the-review']);
  expect((await world.run(['forget', 'the-review'])).code).toBe(2);
  expect((await hub.history({ thread: 'the-review' })).tasks).toEqual([]);
  expect((await hub.thread('the-review')).id).toBe('the-review-2');
});

test.each([2, 1100])("to a token, %i tasks of others' neither match nor make its own ambiguous", async (count) => {
  const { world } = await open();
  const { token } = await world.json(['token', 'create', 'partner', '--agent', 'echo']);
  const partner = await connect({ url: (await access(world)).url, token });
  world.onClose(() => partner.close());
  const [foreign] = await Promise.all(Array.from({ length: count }, () => world.send('human', 'private')));
  for (const id of [foreign.id[0], short(foreign.id), short(foreign.threadId)]) {
    for (const read of [partner.task, partner.thread]) {
      await expect(read(id)).rejects.toMatchObject({ code: 'NOT_FOUND', message: expect.stringContaining(`"${id}"`) });
    }
  }
  const own = await partner.ask('echo', 'own');
  expect((await partner.task(own.id[0])).id).toBe(own.id);
  expect((await partner.thread(own.id[0])).id).toBe(own.threadId);
});

test('no query for a prefix or a thread scans a table', async () => {
  const { world } = await open();
  await world.stopHub();
  const file = new SqliteFile(join(world.home, 'synapse.db'));
  world.onClose(() => file.close());
  const plans = [];
  for (const wide of [undefined, 1]) {
    const sql = (text: string) => {
      const explain = (values) => plans.push(...file.prepare(`EXPLAIN QUERY PLAN ${text}`).all(values));
      const none = (values) => explain(values) && [];
      return { get: (values) => explain(values) && wide, iterate: none, pluck: () => ({ all: none }) };
    };
    const query = { prefix: 'm', tokenAuthority: 'token:a', limit: 6 };
    byTaskPrefix({ sql }, 't.id', query);
    byTaskPrefix({ sql }, 'threadId', query);
    threadsByPrefix({ sql }, query, { names: false });
    tasksAfter({ sql }, { thread: 'a', tokenAuthority: null }, undefined, 1);
    unfinishedTasks({ sql }, { thread: 'a', tokenAuthority: null });
  }
  const reads = plans.map(({ detail }) => detail).filter((detail) => /^(SCAN|SEARCH)/.test(detail));
  expect(reads.length).toBeGreaterThan(10);
  expect(
    reads.filter((detail) => !/^SEARCH .*\((?:threadId|id|authority|messageSeq|rowid)(?:=|>\? AND \w+<)/.test(detail)),
  ).toEqual([]);
});
