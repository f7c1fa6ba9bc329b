// What is deleted leaves the disk.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { caller, message, ownersToken } from '../../support/a2a.js';
import { agentOf, gate, quiet } from '../../support/programs.js';
import { newWorld, SYNAPSE } from '../../support/world.js';

const SECRET = 'sk-live-4f9a71';

/** The files of the home that hold the text. */
function holding(world, text: string) {
  return readdirSync(world.home, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const path = join(world.home, name);
    return statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text);
  });
}

describe('retention', () => {
  test.each(['this release', 'a release whose file could not shrink'])(
    'erases old tasks from a store of %s',
    async (maker) => {
      const world = newWorld();
      const file = join(world.home, 'synapse.db');
      const worker = await agentOf(world, 'worker', ({ content }) => content, { concurrency: 16 });
      await (await agentOf(world, 'away')).close();
      const kept = await world.send('away', 'still waiting');
      await world.json(['run', world.file('flow.yaml', `steps: [{ id: one, to: worker, prompt: ${SECRET} }]`)]);
      // More than one sweep takes, in several sizes.
      for (let round = 0; round < 5; round++)
        await Promise.all(
          Array.from({ length: 500 }, (_, n) => world.ask('worker', `${SECRET} `.repeat(1 + ((n * 37) % 400)))),
        );
      await worker.close();
      await world.json(['hub', 'stop']);
      if (maker !== 'this release') {
        const db = new DatabaseSync(file);
        db.exec('PRAGMA auto_vacuum = NONE; VACUUM');
        db.close();
      }
      const before = statSync(file).size;

      world.file('home/config.yaml', 'port: 0\nlimits: { retention: 1ms }');
      await world.json(['hub', 'start']);
      const hub = await world.hub();
      while ((await hub.history()).tasks.length > 1);
      expect(holding(world, SECRET)).toEqual([]);
      expect(statSync(file).size).toBeLessThan(before / 20);
      expect(await world.json(['run', '--list'])).toEqual([]);
      expect(await hub.task(kept.id)).toMatchObject({ state: 'submitted', content: 'still waiting' });
    },
  );
});

describe('forget', () => {
  test('deletes a thread with its replies, files and events, cancels what is open, and leaves the rest', async () => {
    const world = newWorld();
    const asked = gate();
    const lead = await agentOf(world, 'lead', ({ content }, { artifact }) => {
      if (!content.includes(SECRET)) return 'fine';
      artifact({ id: 'a', parts: [{ text: SECRET }] });
      return `I told @helper of ${SECRET}.\n@helper use ${SECRET}\n@away keep ${SECRET}`;
    });
    await agentOf(world, 'helper', (_, { askSender }) => {
      asked.open();
      return askSender(`Is ${SECRET} right?`);
    });
    await (await agentOf(world, 'away')).close();
    const others = () => Promise.all(Array.from({ length: 100 }, (_, n) => world.ask('lead', 'x'.repeat(1 + n * 7))));
    await others();
    const parts = [{ text: `key: ${SECRET}` }, { raw: Buffer.from(SECRET).toString('base64'), filename: 'key.txt' }];
    const { task } = await caller(lead.url, await ownersToken(world)).result('SendMessage', {
      message: message('', { parts }),
    });
    await asked.opened;
    await others();
    expect(holding(world, SECRET).some((name) => name.endsWith('key.txt'))).toBe(true);

    const { threadId } = await (await world.hub()).task(task.id);
    expect(await world.json(['forget', task.id])).toMatchObject({ threadId, tasks: expect.any(Number) });
    expect(holding(world, SECRET)).toEqual([]);
    expect(await world.json(['history', '--thread', threadId])).toEqual([]);
    expect(await world.agent('helper', { status: 'idle' })).toMatchObject({ taskId: null });
    expect((await world.agent('away')).queued).toBe(0);
    expect(await quiet(world)).toHaveLength(200);
    expect(await world.event(({ type }) => type === 'thread.forgotten')).toMatchObject({ threadId });
    expect(await world.run(['forget', threadId])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('NOT_FOUND'),
    });
  });

  test('routes nothing that a turn says which ends just afterwards', async () => {
    const world = newWorld();
    const turn = gate();
    await agentOf(world, 'lead', ({ content }) => (content === 'next' ? 'free' : turn.opened));
    await agentOf(world, 'peer');
    const { id } = await world.task((await world.send('lead', SECRET)).id, { state: 'working' });
    // The agent lives in this process, which hears of no interrupt before it has answered.
    execFileSync(process.execPath, [SYNAPSE, 'forget', id], { env: world.environment() });
    turn.open(`@peer use ${SECRET}`);
    await world.ask('lead', 'next');
    expect(await quiet(world)).toMatchObject([{ content: 'next' }]);
  });

  test('of the newest thread leaves no event to the task that gets its number', async () => {
    const world = newWorld();
    await agentOf(world, 'worker');
    await world.json(['forget', (await world.ask('worker', SECRET)).threadId]);
    const next = await world.ask('worker', 'next');
    const types = [];
    await world.event(({ type, task }) => task?.id === next.id && types.push(type) && type === 'task.finished');
    expect(types).toEqual(['task.queued', 'task.delivered', 'task.finished']);
  });

  test('is for the person alone, and removes no file that a payload only names', async () => {
    const world = newWorld();
    await world.start('shell');
    await agentOf(world, 'worker');
    world.file('home/files/other/kept.txt', SECRET);
    const parts = [`${world.home}/logs/hub.log`, `${world.home}/files/../x`, `${world.home}/files/./x`].map((path) => ({
      path,
    }));
    const envelope = { type: 'TASK_ASSIGNMENT', to: 'worker', payload: { parts: [...parts, 'text', { path: 1 }] } };
    const [{ threadId }] = (await (await world.hub()).publish(envelope, { wait: true })).tasks;
    expect(JSON.stringify(await world.ask('shell', `synapse forget ${threadId}`))).toContain('FORBIDDEN');
    await world.json(['forget', threadId]);
    expect(holding(world, SECRET)).toEqual(['files/other/kept.txt']);
    expect(holding(world, 'hub started')).toEqual(['logs/hub.log']);
  });
});

test("a program's arguments are kept for a restart only, and no token holder sees them", async () => {
  const world = newWorld();
  const profile = world.fakeProfile('fake');
  const start = (secret: string) => world.start(profile, ['--', `--always=${secret}`]);
  const agent = await start(`${SECRET}-old`);
  const { token } = await world.json(['token', 'create', 'partner', '--agent', 'fake']);
  const { url } = await world.json(['hub', 'status']);
  const paths = ['', '/fake', '/fake/screen', '/fake/controls'].map((path) => `${url}/api/agents${path}`);
  for (const path of [...paths, `${url}/api/profiles`, `${agent.url}/.well-known/agent-card.json`])
    expect(await (await fetch(path, { headers: { authorization: `Bearer ${token}` } })).text()).not.toContain(SECRET);

  await world.json(['stop', 'fake']);
  await start(`${SECRET}-new`);
  expect(holding(world, `${SECRET}-old`)).toEqual([]);
  await world.json(['stop', 'fake']);
  const { pid } = await world.json(['restart', 'fake']);
  expect(execFileSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' })).toContain(
    `${SECRET}-new`,
  );
  await world.json(['remove', 'fake']);
  expect(holding(world, SECRET)).toEqual([]);
});
