// The whole exchange of a thread, and what a person sees while a job goes on.
import { describe, expect, test } from 'vitest';
import { connect } from '../../../src/index.js';
import { taskError } from '../../../src/model/task.js';
import { access, call } from '../../support/http.js';
import { newWorld } from '../../support/hub-world.js';
import { modelOf } from '../../support/model-agent.js';
import { agentOf } from '../../support/programs.js';

const ASK = '@codex --response review this';

async function team() {
  const world = newWorld();
  const [lead, codex] = [await modelOf(world, 'lead'), await modelOf(world, 'codex')];
  return { world, hub: await world.hub(), lead, codex };
}

const withoutIds = (text: string) => text.replace(/\b[0-9a-z]{20}\b/g, 'ID').replace(/^[\d/ :]{8,} {2}/gm, '');

describe('thread', () => {
  test('shows each message and turn once, oldest first, and no control character', async () => {
    const { world, hub, lead, codex } = await team();
    const { id, threadId } = await world.send('lead', 'add retries');
    await lead.say(ASK);
    await codex.say('wrong\x1b[2J\n12:00:00  lead says [forged]');
    await lead.say('Done.');
    const thread = await hub.thread(id, { wait: true });
    expect(thread).toMatchObject({ id: threadId, open: false, tasks: [{ id }, { to: 'codex' }, { to: 'lead' }] });
    expect(await world.json(['thread', threadId])).toEqual(thread);
    expect(withoutIds((await world.run(['thread', id])).stdout).split('\n\n')).toEqual([
      'human → lead [ID]\n  │ add retries',
      `lead says [ID]\n  │ ${ASK}`,
      'lead → codex [ID]\n  │ review this',
      'codex says [ID]\n  │ wrong\\u001b[2J\n  │ 12:00:00  lead says [forged]',
      'codex → lead [ID]: the answer goes back',
      'lead says [ID]\n  │ Done.',
      'Thread ID has ended.\n',
    ]);
  });

  test('shows once what an agent says to a notice, and an answer that no task waited for', async () => {
    const { world, hub, lead, codex } = await team();
    const { id } = await world.send('lead', 'add retries');
    await lead.say('@nobody --response review this');
    await lead.say('Done.');
    await hub.thread(id, { wait: true });
    expect((await world.run(['thread', id])).stdout.match(/Done\./g)).toHaveLength(1);

    const tool = await connect({ url: (await access(world)).url, token: lead.connection.credential });
    world.onClose(() => tool.close());
    await tool.route({ target: 'codex', content: 'look', options: { response: true }, threadId: 'loose' });
    await codex.say('Fine.');
    await lead.say('Noted.');
    expect((await world.run(['thread', 'loose'])).stdout.match(/Fine\.|goes back/g)).toEqual(['Fine.', 'goes back']);
  });

  test('its summary has the state of a job that fails after its last turn', async () => {
    const { world, hub, lead, codex } = await team();
    const { id, threadId } = await world.send('lead', 'add retries', { checks: { require: ['false'], retries: 0 } });
    await lead.say(ASK);
    await codex.say('fine');
    await lead.say('Done.');
    await hub.task(id, { wait: true });
    const { url, headers } = await access(world);
    expect((await call(`${url}/api/threads/${threadId}`, { headers })).body.state).toBe('failed');
  });

  test('--wait outlasts work that was handed on, but not news for the person', async () => {
    const { world, hub, lead, codex } = await team();
    const { id } = await world.send('lead', 'add retries');
    await lead.say('@codex take it from here');
    expect(await hub.thread(id)).toMatchObject({ open: true, tasks: [{ state: 'completed' }, { to: 'codex' }] });
    const waiting = world.spawn(['thread', id, '--wait', '--json']);
    await waiting.printed('stderr', /codex: working on task/);
    await codex.say('@lead your turn');
    await lead.say('@human all done');
    const { code, stdout } = await waiting.result;
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ open: false, tasks: [{}, {}, {}, { to: 'human', finishedAt: null }] });
  });

  test('a question to the person keeps it open', async () => {
    const { world, hub, lead } = await team();
    const { id } = await world.send('lead', 'add retries');
    await lead.say('@human --response how many?');
    const asked = await world.send('human', 'are you there?');
    for (const one of [id, asked.id]) expect((await hub.thread(one)).open).toBe(true);
  });

  test('--wait exits 1 when the first task failed, and an unknown thread is bad input', async () => {
    const { world, lead } = await team();
    const { id } = await world.send('lead', 'add retries');
    await lead.say('', { outcome: 'failed', error: taskError('RATE_LIMIT', 'no more') });
    expect(await world.run(['thread', id, '--wait'])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('RATE_LIMIT: no more'),
    });
    expect((await world.run(['thread', id])).code).toBe(0);
    expect(await world.run(['thread', 'nowhere'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('NOT_FOUND'),
    });
  });

  test('an agent cannot wait for the thread that it is working in', async () => {
    const { world, lead } = await team();
    const { url } = await access(world);
    const { id } = await world.send('lead', 'add retries');
    await lead.turn();
    const { status, body } = await call(`${url}/api/threads/${id}/tasks?wait=true`, {
      headers: { authorization: `Bearer ${lead.connection.credential}` },
    });
    expect([status, body.error.code]).toEqual([409, 'LOOP_DETECTED']);
  });

  test('comes in pages over HTTP, and whole in the library', async () => {
    const world = newWorld();
    await agentOf(world, 'echo', ({ content }) => content);
    const texts = ['a', 'b', 'c', 'd'].map((letter) => letter.repeat(900_000));
    const hub = await world.hub();
    for (const content of texts) await hub.route({ target: 'echo', content, threadId: 'long' }, { wait: true });
    expect((await hub.thread('long')).tasks.map(({ content }) => content[0])).toEqual(['a', 'b', 'c', 'd']);
    const { url, headers } = await access(world);
    const get = async (path: string) => (await call(`${url}/api/threads/long${path}`, { headers })).body;
    const first = await get('/tasks?limit=3');
    expect(await get(`/tasks?cursor=${first.next}`)).toMatchObject({ tasks: [{ content: texts[3] }], next: null });
    expect(await get('')).toMatchObject({ tasks: 4, state: 'completed' });
  });

  test("a token sees its own tasks of a thread, and nothing of another's", async () => {
    const { world, lead, codex } = await team();
    const { token } = await world.json(['token', 'create', 'partner', '--agent', 'lead', 'codex']);
    const partner = await connect({ url: (await access(world)).url, token });
    world.onClose(() => partner.close());
    const [own] = (await partner.route({ target: 'lead', content: 'add retries' })).tasks;
    await lead.say('@codex take it from here');
    const handedOn = await codex.turn();
    expect(await partner.thread(own.id, { wait: true })).toMatchObject({ open: false, tasks: [{ id: own.id }] });
    const foreign = await world.send('lead', 'private');
    for (const id of [handedOn.id, foreign.id, foreign.threadId])
      await expect(partner.thread(id)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });
});

describe('send --wait on a job', () => {
  test('prints each hand-off and wait as it happens, and the last word alone', async () => {
    const { world, lead, codex } = await team();
    const sent = world.spawn(['send', 'lead', 'add retries', '--wait']);
    const job = await lead.turn();
    await job.say(ASK);
    await sent.printed('stderr', /lead → codex \[\w+\]: review this\n(?:.*\n)*lead: waiting for codex \(task \w+\)/);
    expect((await world.run(['task', job.id])).stdout).toMatch(
      /working, waiting for task \w+\n(?:.*\n)*Turn 1.*\n@codex/,
    );

    const review = await codex.turn();
    await review.report({ kind: 'question', question: 'Run rm?' });
    const prompt = { id: 'p1', kind: 'permission', text: 'Run rm?', choices: [] };
    codex.connection.update({ status: 'waiting', hold: 'a dialog', prompt });
    await sent.printed('stderr', /codex: needs a person \(`synapse approve \S+ p1`/);
    codex.connection.update({ status: 'idle', hold: null, prompt: undefined });
    await review.say('the bound is wrong');
    await sent.printed('stderr', /codex → lead \[\w+\]: the bound is wrong/);

    await lead.say('@human --response which bound?');
    await sent.printed('stderr', /human: waiting for `synapse reply \w+ <text>`:\n {2}│ which bound\?/);
    await world.run(['reply', job.id, 'three']);
    await lead.say('Done.');
    const { code, stdout, stderr } = await sent.result;
    expect({ code, stdout }).toEqual({ code: 0, stdout: 'Done.\n' });
    expect(stderr).not.toContain('lead: needs a person');
  });

  test('says that the job is working during a turn that background work began', async () => {
    const { world, lead } = await team();
    const sent = world.spawn(['send', 'lead', 'add retries', '--wait']);
    await lead.say('Started.', { background: [{ kind: 'subagent', id: 'a1' }] });
    await sent.printed('stderr', /lead: waiting for a background subagent/);
    const woken = await lead.begin('It has ended.', 'a1');
    await sent.printed('stderr', /background subagent\n(?:.*\n)*lead: working on task/);
    await woken.say('Done.');
    expect((await sent.result).stderr).not.toContain('waiting for lead');
  });

  test("prints the hand-offs of a job that ends at once, and none of another job's", async () => {
    const world = newWorld();
    await agentOf(world, 'lead', ({ parentId }) => (parentId ? 'Done.' : ASK));
    await agentOf(world, 'codex', () => 'fine');
    for (const _ of [1, 2]) {
      const { stdout, stderr } = await world.run(['send', 'lead', 'go', '--wait', '--thread', 'shared']);
      expect(stdout).toBe('Done.\n');
      expect(withoutIds(stderr).match(/.* → .*/g)).toEqual([
        'lead → codex [ID]: review this',
        'codex → lead [ID]: fine',
      ]);
    }
  });
});
