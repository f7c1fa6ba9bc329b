import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test } from 'vitest';
import { agentOf } from '../../support/programs.js';
import { newWorld, SYNAPSE } from '../../support/world.js';
import { Tmux } from '../tmux/server.js';
import { curl, HEALTHY } from './pki.js';

/** HTTPS for the hub and for every agent, with tokens. */
async function secureWorld(config = '') {
  const world = newWorld(`auth: true\nssl: {enabled: true}\n${config}`);
  world.env.SYNAPSE_HTTPS = 'true';
  await world.json(['hub', 'start']);
  const { httpsUrl, certFile } = await world.json(['hub', 'status']);
  expect(await curl(world, '--cacert', certFile, `${httpsUrl}/healthz`)).toMatchObject(HEALTHY);
  return world;
}

const SECURE = { httpsUrl: expect.stringMatching(/^https:/) };

test('with HTTPS and tokens on, the commands for agents work', async () => {
  const world = await secureWorld();
  expect(await world.startFake('fake')).toMatchObject(SECURE);
  const wrapped = world.window(['shell']);
  expect(await world.agent('shell', { status: 'idle' })).toMatchObject(SECURE);
  expect((await world.ask('shell', 'synapse send fake inside --wait')).reply).toContain('got: inside');
  await wrapped.shows('got: inside');
  await world.window(['attach', 'fake']).shows('got: inside');
  expect((await world.run(['screen', 'fake'])).stdout).toContain('got: inside');

  for (const [command, key] of Object.entries({ approve: 'y', deny: 'n' })) {
    const { id } = await world.send('fake', 'ask');
    await world.task(id, { state: 'input-required' });
    await world.json([command, 'fake']);
    expect((await world.json(['task', id, '--wait'])).reply).toContain(`answered ${key}`);
  }

  const tmux = new Tmux(world);
  expect(await tmux.add('pane', await tmux.open())).toMatchObject(SECURE);
  expect(await world.json(['restart', 'fake'])).toMatchObject(SECURE);
  await world.json(['stop', 'fake']);
  await world.json(['remove', 'pane']);
  expect(await world.json(['list'])).toMatchObject([{ status: 'stopped' }, { name: 'shell' }]);
});

test('with HTTPS and tokens on, the commands for teams, workflows and the bridge work', async () => {
  const world = await secureWorld();
  const team = world.file('team.yaml', 'agents: [{ name: ops, profile: shell, accept: [inbox] }]');
  await world.json(['up', team]);
  expect(await world.agent('ops')).toMatchObject(SECURE);
  const workflow = world.file('flow.yaml', 'steps: [{ id: greet, to: ops, command: echo hello }]');
  expect(await world.run(['run', workflow])).toMatchObject({ code: 0 });

  world.file('mail/claude_inbox/q.json', JSON.stringify({ type: 'QUESTION', target: 'ops', question: 'echo asked' }));
  await world.spawn(['bridge', `${world.dir}/mail`]).printed('stderr', /ANSWER/);
  await world.json(['down', team]);
  expect((await world.agent('ops')).status).toBe('stopped');
});

test('with HTTPS and tokens on, the commands for messages and tokens work', async () => {
  const world = await secureWorld('limits: {retries: 0, thread_hops: 2}');
  await world.startFake('deaf', { args: ['--drop-enters', '3'] });
  const dead = await world.ask('deaf', 'hello');
  expect(await world.json(['dead', 'list'])).toEqual([dead]);
  await world.json(['dead', 'retry', dead.id]);
  expect(await world.json(['task', dead.id, '--wait'])).toMatchObject({ reply: 'got: hello' });
  expect(await world.json(['dead', 'purge'])).toEqual({ purged: 0 });

  await agentOf(world, 'a', () => '@b ping');
  await agentOf(world, 'b', () => '@a pong');
  const [{ threadId }] = await world.json(['send', 'a', 'go', '--wait']);
  await world.event(({ type }) => type === 'thread.halted');
  await world.json(['resume', threadId]);
  expect(await world.json(['history', '--thread', threadId])).not.toEqual([]);

  const [answered, dismissed] = [await world.send('human', 'one'), await world.send('human', 'two')];
  expect(await world.json(['reply', answered.id, 'yes'])).toMatchObject({ reply: 'yes' });
  expect(await world.json(['cancel', dismissed.id])).toMatchObject({ state: 'canceled' });

  const watch = world.spawn(['watch']);
  const seen = watch.printed('stdout', /for the watcher/).then(() => true);
  while ((await Promise.race([seen, world.run(['send', 'deaf', 'for the watcher'])])) !== true);

  expect((await world.json(['token'])).token).toBeTruthy();
  await world.json(['token', 'create', 'guest', '--agent', 'deaf']);
  expect(await world.json(['token', 'list'])).toHaveLength(1);
  await world.json(['token', 'revoke', 'guest']);

  const attested = await world.run(['attest', '--', 'echo', 'done']);
  expect(await world.json(['verify', '-', '--check', 'echo done'], { input: attested.stdout })).toMatchObject({
    verdict: 'verified',
  });
  expect(attested.stdout).toContain('RECEIPT');

  const mcp = new Client({ name: 'test', version: '0' });
  await mcp.connect(
    new StdioClientTransport({ command: process.execPath, args: [SYNAPSE, 'mcp'], env: world.environment() }),
  );
  world.onClose(() => mcp.close());
  expect((await mcp.callTool({ name: 'list_agents', arguments: {} })).content[0].text).toContain('deaf');
});
