import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, gate } from '../../support/programs.js';
import { holder } from '../../support/token-holder.js';

test('a token reaches its agents only, and to it the others do not exist', async () => {
  const world = newWorld();
  await agentOf(world, 'public', ({ from }) => `hello ${from}`);
  await agentOf(world, 'member', undefined, { groups: ['front'] });
  const secret = await agentOf(world, 'secret');
  const partner = await holder(world, 'partner', '--agent', 'public', 'front');
  expect((await partner.ask('public', 'hi')).reply).toBe('hello partner');
  expect((await partner.route({ target: 'all', message: 'hi' })).tasks.map(({ to }) => to)).toEqual([
    'public',
    'member',
  ]);
  for (const target of ['secret', secret.id, 'human'])
    await expect(partner.ask(target, 'hi')).rejects.toMatchObject({ code: 'INVALID_TARGET' });
  await expect(partner.ask('secre', 'hi')).rejects.not.toThrow('secret');
  expect(await partner.agents()).toMatchObject([{ name: 'public', cwd: '', pid: null }, { name: 'member' }]);
  expect(secret).toHaveLength(0);
});

test('its holder sees only its own tasks, and can do nothing of the owner', async () => {
  const world = newWorld();
  await agentOf(world, 'public', ({ content }) => content !== 'own' && gate().opened, { concurrency: 2 });
  const partner = await holder(world, 'partner', '--agent', 'public');
  const [own, foreign] = [await partner.ask('public', 'own'), await world.send('public', 'private')];
  for (const query of [{}, { agent: 'public' }, { state: 'completed' }])
    expect((await partner.history(query)).tasks).toEqual([own]);
  expect((await partner.history({ thread: foreign.threadId })).tasks).toEqual([]);
  for (const attempt of [partner.task, partner.cancel, partner.artifacts])
    await expect(attempt(foreign.id)).rejects.toMatchObject({ code: 'NOT_FOUND' });

  const message = { target: 'public', message: 'hi' };
  const forbidden = [
    () => partner.events({ after: 0 }).next(),
    () => partner.serve({ name: 'mole' }, () => ''),
    () => partner.route({ ...message, sender: 'human' }),
    () => partner.route({ ...message, checks: { require: ['touch ran'] } }),
    () => partner.publish({ type: 'RESULT_REPORT', correlationId: foreign.id }),
  ];
  for (const attempt of forbidden)
    await expect(attempt(), String(attempt)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  for (const path of ['/api/hub', '/api/dead-letters', '/api/agents/public/screen'])
    expect((await partner.http(path)).status, path).toBe(403);
  for (const path of ['/api/hub/stop', '/api/agents/public/approve', '/api/agents/public/stop'])
    expect((await partner.http(path, 'POST')).status, path).toBe(403);
});

test('sending and reading are separate rights', async () => {
  const world = newWorld();
  await agentOf(world, 'public');
  const reader = await holder(world, 'reader', '--agent', 'all', '--scope', 'read');
  const sender = await holder(world, 'sender', '--agent', 'all', '--scope', 'send');
  expect(await reader.agents()).toHaveLength(1);
  await expect(reader.ask('public', 'hi')).rejects.toThrow('no right to send');
  expect((await sender.http('/agents/public/tasks/send-priority', 'POST', { message: 'hi' })).status).toBe(200);
  await expect(sender.history()).rejects.toThrow('no right to read');
});

test('it is stored as a hash, limited in rate, and ends when it is revoked', async () => {
  const world = newWorld();
  await (await agentOf(world, 'away')).close();
  const partner = await holder(world, 'partner', '--agent', 'away', '--rate', '3');
  const [waiting] = (await partner.route({ target: 'away', message: 'later' })).tasks;
  await partner.agents();
  const limited = await partner.http('/api/agents');
  expect([limited.status, Number(limited.headers.get('retry-after')) > 0]).toEqual([429, true]);
  for (const file of [...readdirSync(world.home).filter((name) => name.startsWith('synapse.db')), 'logs/hub.log']) {
    expect(readFileSync(`${world.home}/${file}`).includes(partner.token), file).toBe(false);
  }

  expect(await world.json(['token', 'list'])).toMatchObject([
    { name: 'partner', agents: ['away'], rights: ['send', 'read'] },
  ]);
  await world.json(['token', 'revoke', 'PARTNER']);
  await expect(partner.agents()).rejects.toMatchObject({ code: 'UNAUTHORIZED' });
  await agentOf(world, 'away');
  await world.task(waiting.id, { state: 'rejected' });
});

test('it interrupts nobody, and learns of no other agent through one that it reaches', async () => {
  const world = newWorld();
  const hub = await world.hub();
  await agentOf(world, 'secret');
  await agentOf(world, 'public', async () =>
    (await hub.publish({ type: 'CAPABILITY_QUERY' })).tasks.map(({ result }) => result),
  );
  const partner = await holder(world, 'partner', '--agent', 'public');
  expect(await partner.ask('public', 'who else?', { priority: 'critical' })).toMatchObject({
    priority: 'high',
    result: [null],
  });
});
