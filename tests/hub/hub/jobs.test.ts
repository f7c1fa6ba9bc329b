// A task ends when its work ends.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connect } from '../../../src/index.js';
import { taskError, taskWarning } from '../../../src/model/task.js';
import { newWorld } from '../../support/hub-world.js';
import { modelOf } from '../../support/model-agent.js';
import { agentOf, gate, quiet } from '../../support/programs.js';

const ASK = '@codex --response review this';

/** `lead` has the person's task, and has ended its first turn with these words. */
async function delegated(first = ASK, { config = '', ...message } = {}) {
  const world = newWorld(config);
  const [lead, codex, gemini] = [
    await modelOf(world, 'lead'),
    await modelOf(world, 'codex'),
    await modelOf(world, 'gemini'),
  ];
  const { id } = await world.send('lead', 'add retries', message);
  await lead.say(first);
  const hub = await world.hub();
  return { world, hub, lead, codex, gemini, id, job: () => hub.task(id), ended: () => hub.task(id, { wait: true }) };
}

describe('a task whose agent has asked for an answer', () => {
  test('stays working through ten rounds, and its reply is the last word', async () => {
    const { world, lead, codex, id, job } = await delegated();
    const waiting = world.run(['task', id, '--wait', '--json']);
    for (let round = 1; round <= 10; round++) {
      const review = await codex.turn();
      expect(review.parentId).toBe(id);
      expect(await job()).toMatchObject({
        state: 'working',
        reply: null,
        waitingFor: [{ kind: 'task', id: review.id }],
      });
      await review.say(`finding ${round}`);
      await lead.say(round < 10 ? ASK : 'Done; Codex approved.');
    }
    const task = JSON.parse((await waiting).stdout);
    expect(task).toMatchObject({ state: 'completed', reply: 'Done; Codex approved.', waitingFor: [] });
    expect(task.turns.map(({ reply }) => reply)).toEqual([...Array(10).fill(ASK), 'Done; Codex approved.']);
  });

  test('ends at once when the work is only handed on, or the person only told', async () => {
    const { job } = await delegated('@codex take it from here\n@human it is with Codex');
    expect(await job()).toMatchObject({ state: 'completed', turns: [{ agent: 'lead' }] });
  });

  test("holds no turn, so its agent answers a helper's question meanwhile", async () => {
    const { world, lead, codex, ended } = await delegated();
    expect(await world.agent('lead')).toMatchObject({ status: 'idle', taskId: null });
    await codex.say('@lead --response which file?');
    await lead.say('a.ts');
    await codex.say('a.ts is fine');
    const last = await lead.turn();
    expect(last.content).toMatch(/\na\.ts is fine$/);
    await last.say('Approved.');
    expect(await ended()).toMatchObject({ state: 'completed', reply: 'Approved.' });
  });

  test('has its checks run when the work is back, and is sent back when they fail', async () => {
    const { world, lead, codex, ended } = await delegated(ASK, { checks: { require: ['test -f fixed.txt'] } });
    await codex.say('Not fixed yet');
    await lead.say('It is fixed.');
    const again = await lead.turn();
    expect(again.content).toContain('test -f fixed.txt');
    await again.say('@codex --response create fixed.txt');
    writeFileSync(join(world.work, 'fixed.txt'), '');
    await codex.say('Created');
    await lead.say('Now it is fixed.');
    const task = await ended();
    expect(task).toMatchObject({
      state: 'completed',
      reply: 'Now it is fixed.',
      verification: { verdict: 'verified' },
    });
    expect(task.turns).toHaveLength(4);
  });

  test.each([
    ['a cancel', {}, { state: 'canceled' }],
    ['its timeout', { options: { timeout: 3000 } }, { state: 'failed', error: { code: 'TIMEOUT' } }],
  ])('takes along all that it waits for, at %s', async (how, message, wanted) => {
    const { world, hub, lead, codex, gemini, id, ended } = await delegated(ASK, message);
    if (how === 'a cancel') {
      await codex.say('@gemini --response check the tests');
      const deepest = await gemini.turn();
      await hub.cancel(id);
      await world.agent('gemini', { status: 'idle' });
      expect(gemini.interrupted).toEqual([deepest.id]);
    }
    expect(await ended()).toMatchObject({ ...wanted, waitingFor: [], turns: [{ reply: ASK }] });
    const [, ...rest] = await quiet(world);
    expect(rest.map(({ state }) => state)).toEqual(how === 'a cancel' ? ['canceled', 'canceled'] : ['canceled']);
    expect(lead.handed).toHaveLength(1);
  });

  test('fails with its next turn', async () => {
    const { lead, codex, ended } = await delegated();
    await codex.say('fine');
    await lead.say('', { outcome: 'failed', error: taskError('CONTEXT_OVERFLOW', 'Too long.') });
    expect(await ended()).toMatchObject({ state: 'failed', error: { code: 'CONTEXT_OVERFLOW' } });
  });

  test('goes on when the helper is removed, and its agent is told', async () => {
    const { world, lead, codex, ended } = await delegated();
    await codex.turn();
    await world.json(['remove', 'codex']);
    const told = await lead.turn();
    expect(told).toMatchObject({ kind: 'notice', content: expect.stringContaining('OUTCOME_UNKNOWN') });
    await told.say('Nobody could review it.');
    expect(await ended()).toMatchObject({ reply: 'Nobody could review it.' });
  });

  test('fails when nobody can tell its agent of a failure', async () => {
    const { lead, codex, ended } = await delegated();
    const failure = { outcome: 'failed', error: taskError('AUTH_ERROR', 'Bad key.') };
    await codex.say('', failure);
    await lead.say('@codex --response try again');
    await codex.say('', failure);
    expect(await ended()).toMatchObject({ state: 'failed', reply: null, error: { code: 'AUTH_ERROR' } });
  });

  test.each([
    ['the same exchange', () => 'Thanks!', () => '@codex --response Thanks!', 3],
    ['ever new thanks', (n) => `Thanks ${n}`, (n) => `@codex --response Thanks ${n}`, 20],
  ])('fails when its thread halts at %s', async (_, answer, question, rounds) => {
    const world = newWorld();
    let [asked, answered] = [0, 0];
    await agentOf(world, 'codex', () => answer(++answered));
    await agentOf(world, 'lead', () => question(++asked));
    expect(await world.ask('lead', 'go')).toMatchObject({ state: 'failed', error: { code: 'LOOP_DETECTED' } });
    expect(answered).toBe(rounds);
  });

  test("survives a restart of the hub, and its agent's", async () => {
    const { world, lead, codex, ended } = await delegated();
    const review = await codex.turn();
    await lead.connection.close();
    await world.stopHub();
    await world.startHub();
    await review.say('fine');
    await (await modelOf(world, 'lead')).say('Approved.');
    expect(await ended()).toMatchObject({ state: 'completed', reply: 'Approved.' });
  });

  test('is brought to the person when its helper has stopped', async () => {
    const world = newWorld('limits: { long_hold: 1ms }');
    await (await agentOf(world, 'codex')).close();
    await agentOf(world, 'lead', () => ASK);
    await world.send('lead', 'go');
    const { task } = await world.event(({ task }) => task?.to === 'human');
    expect(task.content).toBe('Work for codex waits for the agent to be started again.');
  });

  test('keeps a later turn from an outsider when the person has added to it', async () => {
    const world = newWorld();
    const [lead, codex] = [await modelOf(world, 'lead'), await modelOf(world, 'codex')];
    const { token } = await world.json(['token', 'create', 'partner', '--agent', 'all']);
    const partner = await connect({ url: (await world.json(['hub', 'status'])).url, token });
    world.onClose(() => partner.close());
    const answer = partner.ask('lead', 'go');
    await lead.say(ASK);
    await codex.say('fine');
    const last = await lead.turn();
    await last.report({ kind: 'warning', warning: taskWarning('SHARED_TURN', 'The person added to it.') });
    await last.say('The secret is 42.');
    expect(await answer).toMatchObject({ state: 'completed', reply: null, turns: [] });
  });
});

describe('a question', () => {
  test('to the person makes the task input-required, and a reply to the task answers it', async () => {
    const { hub, lead, id, job, ended } = await delegated('@human --response Which database?');
    expect(await job()).toMatchObject({ state: 'input-required', question: 'Which database?' });
    await hub.reply(id, 'SQLite');
    const next = await lead.turn();
    expect(next.content).toMatch(/\nSQLite$/);
    expect(await job()).toMatchObject({ state: 'working', question: null });
    await next.say('Done with SQLite.');
    expect(await ended()).toMatchObject({ reply: 'Done with SQLite.' });
  });

  test("of a program's later turn, and its artifacts, show on the task", async () => {
    const world = newWorld();
    await agentOf(world, 'codex', () => 'fine');
    await agentOf(world, 'lead', async ({ content }, { askSender, artifact }) => {
      if (content === 'go') return ASK;
      artifact({ id: 'report', parts: [{ text: content }] });
      return `Shipped to ${await askSender('Where to?')}`;
    });
    const { id } = await world.send('lead', 'go');
    await world.task(id, { state: 'input-required', question: 'Where to?' });
    const hub = await world.hub();
    await hub.reply(id, 'staging');
    expect(await hub.task(id, { wait: true })).toMatchObject({ reply: 'Shipped to staging' });
    expect(await hub.artifacts(id)).toMatchObject([{ id: 'report', parts: [{ text: 'fine' }] }]);
  });

  test('that keeps a helper waiting for long is told to the model that asked, once', async () => {
    const { lead, codex, ended } = await delegated(ASK, { config: 'limits: { long_hold: 1ms }' });
    const review = await codex.turn();
    codex.connection.update({ status: 'waiting', hold: 'a permission' });
    await review.report({ kind: 'question', question: 'Run rm?' });
    const told = await lead.turn();
    expect(told.content).toContain(`(task ${review.id}) waits for the person`);
    await told.say('I will wait.');
    await review.say('fine');
    await lead.say('Approved.');
    expect([(await ended()).reply, lead.handed.length]).toEqual(['Approved.', 3]);
  });

  test('to an agent whose turn is blocked on this very task is refused', async () => {
    const world = newWorld();
    const hub = await world.hub();
    await agentOf(world, 'lead', async () => (await hub.ask('helper', 'go')).reply);
    await agentOf(world, 'helper', ({ content }) => (content === 'go' ? '@lead --response which file?' : content));
    expect((await world.ask('lead', 'start')).reply).toContain('helper waits for lead waits for helper');
  });

  test('that would block on a job which needs the asker is refused', async () => {
    const world = newWorld();
    const hub = await world.hub();
    await agentOf(world, 'lead', async () => (await hub.ask('middle', 'go')).reply);
    await agentOf(world, 'middle', ({ content }) => (content === 'go' ? '@deep --response dig' : content));
    await agentOf(world, 'deep', () => hub.ask('lead', 'which file?').catch(({ message }) => message));
    expect((await world.ask('lead', 'start')).reply).toContain('deep waits for lead waits for deep');
  });
});

describe("the answers to a model's turn", () => {
  const THREE = '@codex --response check a.ts\n@codex --response check b.ts\n@gemini --response run the tests';

  test('come in one turn, and each names its question', async () => {
    const { lead, codex, gemini, ended } = await delegated(THREE);
    await gemini.say('They pass');
    await codex.say('a is fine');
    await codex.say('b is not');
    const all = await lead.turn();
    const [a, b, tests] = [...codex.handed, ...gemini.handed].map(({ id }) => id);
    expect(all.content).toBe(
      `## codex, on "check a.ts" (task ${a})\na is fine\n\n## codex, on "check b.ts" (task ${b})\nb is not\n\n` +
        `## gemini, on "run the tests" (task ${tests})\nThey pass`,
    );
    await all.say('One fault.');
    expect([(await ended()).reply, lead.handed.length]).toEqual(['One fault.', 2]);
  });

  test.each([
    ['a failure', '', { outcome: 'failed', error: taskError('AUTH_ERROR', 'Bad key.') }, 'AUTH_ERROR'],
    ['limits.gather', 'limits: { gather: 1ms }', {}, 'They pass'],
  ])('that are in go at %s, with the names of the rest', async (_, config, ending, text) => {
    const { lead, codex, gemini, job, ended } = await delegated(
      '@codex --response check a.ts\n@gemini --response run the tests',
      { config },
    );
    await gemini.say('They pass', ending);
    const first = await lead.turn();
    expect(first.content).toMatch(new RegExp(`${text}.*\n\nStill out, and coming later:\n- codex, on "check a.ts"`));
    await first.say('Waiting for Codex.');
    expect((await job()).state).toBe('working');
    await codex.say('a is fine');
    await lead.say('All in.');
    expect((await ended()).reply).toBe('All in.');
  });

  test('wait for the turn that asked through a tool, and also when its own wait has given up', async () => {
    const world = newWorld();
    const [lead, codex] = [await modelOf(world, 'lead'), await modelOf(world, 'codex')];
    const { id } = await world.send('lead', 'go');
    const first = await lead.turn();
    const { url } = await world.json(['hub', 'status']);
    const tool = await connect({ url, token: lead.connection.credential });
    await tool.route({ target: 'codex', content: 'quick one', options: { response: true } });
    await codex.say('quick answer');
    const givenUp = tool.ask('codex', 'slow one').catch(() => {});
    const slow = await codex.turn();
    await tool.close();
    await givenUp;
    await first.say('Codex is still working on it.');
    await slow.say('slow answer');
    const both = await lead.turn();
    expect(both.content).toMatch(/quick answer.*slow answer/s);
    await both.say('Both are in.');
    expect(await (await world.hub()).task(id, { wait: true })).toMatchObject({ reply: 'Both are in.' });
  });
});

test('a program that gets its answer within its turn has one turn', async () => {
  const world = newWorld();
  const hub = await world.hub();
  const { open, opened } = gate();
  await agentOf(world, 'codex', () => opened);
  const lead = await agentOf(world, 'lead', async () => `Codex: ${(await hub.ask('codex', 'review')).reply}`);
  const answer = world.ask('lead', 'go');
  open('fine');
  expect(await answer).toMatchObject({ reply: 'Codex: fine', turns: [{ reply: 'Codex: fine' }] });
  expect([lead.length, (await quiet(world)).length]).toEqual([1, 2]);
});
