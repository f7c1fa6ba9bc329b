// The real coding CLIs on both ends of A2A. Only their model is scripted.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { cliEnvironment } from '../../lab/cli.mjs';
import { all, CLIENTS, caller, message, officialClient, ownersToken } from '../../support/a2a.js';
import { guardedCommand, SILENCE } from '../coding/script.js';
import { openTeam, type Seat, type Team } from '../coding/team.js';

let team: Team;
let claude: Seat;
let url: string;
let token: string;

beforeAll(async () => {
  team = await openTeam();
  claude = await team.seat('claude');
  url = (await claude.ready()).url;
  token = await ownersToken(team.world);
});
beforeEach(() => team.showOnFailure());
afterAll(() => team.close());

test.each(CLIENTS)('the official client sends to, streams from and cancels Claude Code: %s', async (kind) => {
  const client = await officialClient(kind, url, token);
  expect(await client.send(team.script.cue({ text: 'Looks good.' }))).toMatchObject({
    state: 'completed',
    text: 'Looks good.',
  });
  const events = await all(client.stream(team.script.cue({ text: 'Streamed.' })));
  expect(events.map(({ state, text }) => state ?? text)).toEqual(['submitted', 'working', 'Streamed.', 'completed']);

  const slow = team.script.cue(SILENCE);
  const stream = client.stream(slow);
  const { id } = (await stream.next()).value;
  await team.script.heard(slow);
  expect((await client.cancel(id)).state).toBe('canceled');
  expect((await all(stream)).at(-1).state).toBe('canceled');
  await claude.ready();
});

test('only the owner answers a permission prompt', async () => {
  const guest = caller(url, (await team.world.json(['token', 'create', 'guest', '--agent', 'claude'])).token);
  const { id: taskId, status } = await guest.send(team.script.cue(guardedCommand('allowed')));
  expect(status.state).toBe('TASK_STATE_INPUT_REQUIRED');
  expect((await guest.request('SendMessage', { message: message('allow', { taskId }) })).status).toBe(403);
  const owner = caller(url, token);
  await expect(owner.send('maybe', { taskId })).rejects.toThrow('"allow" or "deny"');
  expect(existsSync(join(claude.workdir, 'allowed'))).toBe(false);
  expect((await owner.send('Allow', { taskId })).status.state).toBe('TASK_STATE_COMPLETED');
  expect(existsSync(join(claude.workdir, 'allowed'))).toBe(true);
});

test('Gemini CLI calls the wrapped Claude Code as a remote agent', async () => {
  const { world, script } = team;
  const [home, workdir] = [join(world.dir, 'caller/home'), join(world.dir, 'caller/work')];
  const env = cliEnvironment('gemini', { home, workdir, modelUrl: script.url });
  world.file(
    'caller/home/.gemini/agents/reviewer.md',
    `---
kind: remote
name: reviewer
agent_card_url: ${url}/.well-known/agent-card.json
auth: { type: http, scheme: Bearer, token: $REVIEWER_TOKEN }
---
`,
  );
  const { token: REVIEWER_TOKEN } = await world.json(['token', 'create', 'outsider', '--agent', 'claude']);
  const prompt = script.cue({ text: 'Claude approves.' });
  const delegate = script.cue({ tool: 'invoke_agent', input: { agent_name: 'reviewer', prompt } });
  const running = promisify(execFile)('gemini', ['--yolo', '-p', delegate], {
    env: { ...env, REVIEWER_TOKEN },
    cwd: workdir,
  });
  running.child.stdin.end();
  world.onClose(() => running.child.kill());
  expect((await running).stdout).toMatch(/Tool said: .*Claude approves\./s);
  expect((await (await world.hub()).history({ limit: 1 })).tasks).toMatchObject([
    { from: 'outsider', content: prompt, state: 'completed' },
  ]);
});
