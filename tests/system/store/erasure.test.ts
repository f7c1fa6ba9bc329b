// What is deleted leaves the disk.

import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { holding } from '../../support/disk.js';
import { agentOf, gate, quiet } from '../../support/programs.js';
import { newWorld, SYNAPSE } from '../../support/world.js';

const SECRET = 'sk-live-4f9a71';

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
