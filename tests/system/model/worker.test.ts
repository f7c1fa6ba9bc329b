import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { connect } from '../../../dist/index.js';
import { freePort } from '../../support/ports.mjs';
import { modelWorld, never, refusal } from './support.js';

it('answers for its group, with nothing but the key and the base URL', async () => {
  const { world, api, start } = await modelWorld();
  const agent = await start('', ['--name', 'gpt5_001', '--group', 'gpt5_intelligent']);
  expect(agent).toMatchObject({ name: 'gpt5_001', profile: 'gpt5', status: 'idle', groups: ['gpt5_intelligent'] });

  const { stdout } = await world.run(['send', 'any:gpt5_intelligent', '--wait', '【質問】\n\n複数行']);
  expect(stdout).toBe('echo: 【質問】\n\n複数行\n');
  expect(api.requests).toMatchObject([
    { headers: { authorization: `Bearer ${api.env.OPENAI_API_KEY}` }, body: { model: 'gpt-5.6-sol' } },
  ]);
  expect(api.requests[0].body.messages[0]).toEqual({ role: 'system', content: expect.stringContaining('"gpt5_001"') });
  expect(
    await world
      .send('gpt5_001', 'draft', { options: { execute: false } })
      .then(({ id }) => world.task(id, { state: 'rejected' })),
  ).toMatchObject({ error: { code: 'UNDELIVERABLE' } });
});

it("takes the model, the address, the key's variable and the role from a profile", async () => {
  const { world, api, env } = await modelWorld();
  const yaml = `driver: model\nmodel: qwen3:8b\nbase_url: ${api.url}/v1/\ninstructions: You review SQL.\n`;
  const elsewhere = { env: { ...env, OPENAI_BASE_URL: `${api.url}/wrong`, MY_KEY: 'my-own-key\r\n' } };
  await world.start(world.file('keyed.yaml', `name: keyed\n${yaml}key_env: MY_KEY`), [], elsewhere);
  await world.start(world.file('open.yaml', `name: open\n${yaml}key_env: ''`), [], elsewhere);

  for (const name of ['keyed', 'open']) expect(await world.ask(name, 'hi')).toMatchObject({ reply: 'echo: hi' });
  expect(api.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer my-own-key', 'Bearer none']);
  const { model, messages } = api.requests[0].body;
  expect(model).toBe('qwen3:8b');
  expect(messages[0].content).toContain('You review SQL.');
  expect(messages[0].content).not.toContain('@NAME');
});

it('starts nothing without its key, with a bad setting, or in a terminal', async () => {
  const { world, env } = await modelWorld();
  const refused = async (args: string[], change: object, words: string) => {
    const { code, stderr } = await world.run(args, { env: { ...env, ...change } });
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(words) });
    expect(stderr).not.toContain('secret');
  };
  await refused(['start', 'gpt5'], { OPENAI_API_KEY: undefined }, 'OPENAI_API_KEY is not set');
  await refused(['start', 'gpt5'], { OPENAI_API_KEY: 'secret\nmore' }, 'must hold the key alone');
  await refused(['start', 'gpt5'], { OPENAI_BASE_URL: '127.0.0.1:1/v1' }, 'OPENAI_BASE_URL must be a URL');
  await refused(['start', 'gpt5'], { OPENAI_BASE_URL: 'http://me:secret@127.0.0.1:1/v1' }, 'no password');
  await refused(['start', 'gpt5', '--', '--fast'], {}, 'takes no arguments');
  await refused(['gpt5'], { OPENAI_API_KEY: undefined }, '`synapse start gpt5`');
  expect(existsSync(join(world.home, 'synapse.db'))).toBe(false);
});

it('remembers the latest exchanges of each thread, and no failure', async () => {
  const { world, api, start, lastSent } = await modelWorld();
  await start('memory: 2');
  const say = async (content: string, threadId: string) =>
    (await world.hub()).route({ target: 'gpt5', content, threadId }, { wait: true });

  const { threadId } = await world.ask('gpt5', 'a');
  for (const content of ['b', 'c']) await say(content, threadId);
  await world.ask('gpt5', 'x');
  expect(lastSent()).toEqual(['x']);
  api.faults.push(refusal(400, 'No.'));
  await say('refused', threadId);
  await say('d', threadId);
  expect(lastSent()).toEqual(['b', 'echo: b', 'c', 'echo: c', 'd']);
});

it("tells a token holder nothing of the person's thread", async () => {
  const { world, start, lastSent } = await modelWorld();
  await start();
  const { threadId } = await world.ask('gpt5', 'private');
  const { token } = await world.json(['token', 'create', 'partner', '--agent', 'gpt5']);
  const partner = await connect({ url: (await world.json(['hub', 'status'])).url, token });
  world.onClose(() => partner.close());
  for (const content of ['a', 'b']) await partner.route({ target: 'gpt5', content, threadId }, { wait: true });
  expect(lastSent()).toEqual(['a', 'echo: a', 'b']);
});

it('forgets the start of a thread that has outgrown the model', async () => {
  const { world, start, lastSent } = await modelWorld((prompt, { body }) =>
    body.messages.length > 4 || prompt === 'huge' ? refusal(400, 'Too long.', 'context_length_exceeded') : 'ok',
  );
  await start();
  const { threadId } = await world.ask('gpt5', 'a');
  const say = async (content: string) =>
    (await (await world.hub()).route({ target: 'gpt5', content, threadId }, { wait: true })).tasks[0];

  await say('b');
  expect(await say('c')).toMatchObject({ state: 'completed', warnings: [{ code: 'MEMORY_CUT' }] });
  expect(lastSent()).toEqual(['b', 'ok', 'c']);
  expect(await say('huge')).toMatchObject({ state: 'failed', error: { code: 'CONTEXT_OVERFLOW' } });
  await say('d');
  expect(lastSent()).toEqual(['c', 'ok', 'd']);
});

it('works on as many tasks at once as its profile says, and a cancel ends the request', async () => {
  const { world, api, start } = await modelWorld((prompt) => (prompt === 'third' ? 'done' : never()));
  await start('concurrency: 2');
  const first = await world.send('gpt5', 'first');
  await api.until(() => api.requests.length === 1);
  await world.send('gpt5', 'second');
  const third = await world.send('gpt5', 'third');
  await api.until(() => api.requests.length === 2);
  expect(await world.agent('gpt5')).toMatchObject({ status: 'busy', queued: 1 });

  expect(await world.json(['cancel', first.id])).toMatchObject({ state: 'canceled' });
  await api.until(() => api.requests[0].aborted);
  expect(await world.task(third.id, { state: 'completed' })).toMatchObject({ reply: 'done' });
  expect(api.requests.map(({ aborted }) => aborted)).toEqual([true, false, false]);
});

it('routes its mentions, and gets the answer in the same conversation', async () => {
  const { world, api, start, lastSent } = await modelWorld((prompt) => {
    if (prompt === 'plan') return 'The plan is small.\n@critic --response is it sound?';
    return prompt.endsWith('is it sound?') ? 'It is.' : 'Good.';
  });
  await start('', ['--name', 'planner']);
  await start('', ['--name', 'critic']);
  expect((await world.ask('planner', 'plan')).reply).toBe('Good.');

  const [system, asked] = api.requests[1].body.messages;
  expect(system.content).toContain('a message from "planner"');
  expect(asked.content).toContain('> The plan is small.');
  expect(lastSent()).toEqual([
    'plan',
    expect.stringContaining('@critic'),
    expect.stringMatching(/^## critic, on "is it sound\?" \(task \w+\)\nIt is\.$/),
  ]);
});

it('pays for no request on a status update, which goes with the next message', async () => {
  const { world, api, start, lastSent } = await modelWorld();
  await start();
  await (await world.hub()).publish({ to: 'gpt5', type: 'STATUS_UPDATE', payload: 'the build is green' });
  await world.ask('gpt5', 'next');
  expect(api.requests).toHaveLength(1);
  expect(lastSent()).toEqual([expect.stringMatching(/the build is green[\s\S]*next$/)]);
});

it('stops, and restarts with the key that is set then', async () => {
  const { world, api, env, start } = await modelWorld((prompt) => (prompt === 'slow' ? never() : 'ok'));
  const first = await start(`first_port: ${await freePort()}`, ['--name', 'w', '--group', 'g']);
  const slow = await world.send('w', 'slow');
  await api.until(() => api.requests.length === 1);
  await world.json(['stop', 'w']);
  expect(await world.task(slow.id, { state: 'failed' })).toMatchObject({ error: { code: 'AGENT_EXITED' } });

  const waiting = await world.send('w', 'later');
  const second = await world.json(['restart', 'w'], { env });
  expect(second).toMatchObject({ id: first.id, name: 'w', groups: ['g'] });
  await world.task(waiting.id, { state: 'completed' });

  const keyless = await world.run(['restart', 'w'], { env: { ...env, OPENAI_API_KEY: '' } });
  expect(keyless).toMatchObject({ code: 2, stderr: expect.stringContaining('OPENAI_API_KEY is not set') });
  expect(await world.agent('w')).toMatchObject({ status: 'idle', pid: second.pid });

  await world.json(['restart', 'w'], { env: { ...env, OPENAI_API_KEY: 'sk-another-key' } });
  await world.ask('w', 'again');
  expect(api.requests.at(-1).headers.authorization).toBe('Bearer sk-another-key');
});

it("asks once and keeps the answer across the hub's crash", async () => {
  let answer: (text: string) => void;
  const { world, api, start } = await modelWorld(() => new Promise((resolve) => (answer = resolve)));
  await start();
  const { id } = await world.send('gpt5', 'slow');
  await api.until(() => api.requests.length === 1);
  process.kill((await world.json(['hub', 'status'])).pid, 'SIGKILL');
  answer('kept');
  expect(await world.task(id, { state: 'completed' })).toMatchObject({ reply: 'kept' });
  expect(api.requests).toHaveLength(1);
});
