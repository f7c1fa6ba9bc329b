// Where a waiting job meets outsiders, other tasks of its agent, and the rest of the hub.
import { expect, test } from 'vitest';
import { connect } from '../../../src/index.js';
import { taskError, taskWarning } from '../../../src/model/task.js';
import { newWorld } from '../../support/hub-world.js';
import { modelOf } from '../../support/model-agent.js';

const ASK = '@codex --response review this';
const SHARED = { kind: 'warning', warning: taskWarning('SHARED_TURN', 'The person added to it.') };
const failure = (text: string) => ({ outcome: 'failed', error: taskError('AUTH_ERROR', text) });

async function team(config = '', traits = {}) {
  const world = newWorld(config);
  const [lead, codex] = [await modelOf(world, 'lead', traits), await modelOf(world, 'codex')];
  const hub = await world.hub();
  const as = async (token: string) => {
    const client = await connect({ url: (await world.json(['hub', 'status'])).url, token });
    world.onClose(() => client.close());
    return client;
  };
  const outsider = async () => {
    const partner = await as((await world.json(['token', 'create', 'partner', '--agent', 'all'])).token);
    const { tasks } = await partner.route({ target: 'lead', content: 'go' });
    return { partner, id: tasks[0].id };
  };
  return { world, hub, lead, codex, as, outsider };
}

test('asking a removed helper again after the notice fails the job', async () => {
  const { world, hub, lead, codex } = await team();
  const { id } = await world.send('lead', 'go');
  await lead.say(ASK);
  await codex.turn();
  await world.json(['remove', 'codex']);
  await lead.say('@codex --response try again');
  expect(await hub.task(id)).toMatchObject({ state: 'failed', error: { code: 'UNDELIVERABLE' } });
});

test.each(['waits for', 'cancels'])('a job goes on when its agent, in another task, %s its question', async (how) => {
  const { world, hub, lead, codex, as } = await team();
  const { id } = await world.send('lead', 'go');
  await lead.say(ASK);
  const review = await codex.turn();
  await world.send('lead', 'how is it going?');
  const other = await lead.turn();
  const tool = await as(lead.connection.credential);
  if (how === 'cancels') await tool.cancel(review.id);
  else {
    const waiting = tool.task(review.id, { wait: true });
    await tool.task(review.id);
    await review.say('the bound is wrong');
    await waiting;
  }
  await other.say('Not well.');
  await lead.say('The last word.');
  expect(await hub.task(id)).toMatchObject({ state: 'completed', reply: 'The last word.' });
});

test('the question of a shared turn is kept from an outsider', async () => {
  const { lead, outsider } = await team();
  const { partner, id } = await outsider();
  const first = await lead.turn();
  await first.report(SHARED);
  await first.say('@human --response Is the secret 42?');
  expect((await partner.task(id)).question ?? '').not.toContain('42');
});

test("the error of a helper's shared turn is kept from an outsider", async () => {
  const { lead, codex, outsider } = await team();
  const { partner, id } = await outsider();
  await lead.say(ASK);
  await codex.say('', failure('Bad key.'));
  await lead.say('@codex --response again');
  const second = await codex.turn();
  await second.report(SHARED);
  await second.say('', failure('The secret is 42.'));
  expect((await partner.task(id, { wait: true })).error.message).not.toContain('42');
});

test("the person's note in the turn after their own answer keeps the reply from an outsider", async () => {
  const { world, hub, lead, outsider } = await team('', { steers: true });
  const { partner, id } = await outsider();
  await lead.say('@human --response Which database?');
  await hub.reply(id, 'SQLite');
  const last = await lead.turn();
  lead.connection.update({ status: 'busy' });
  await world.send('lead', 'Also, what is the secret?', { options: { steer: true } });
  await lead.say('');
  await last.say('It is 42.');
  expect(await partner.task(id)).toMatchObject({ state: 'completed', reply: null, turns: [] });
});

test.each([
  ['answer', {}],
  ['failure', failure('Broke.')],
])('the %s of a turn that overtakes the first counts', async (what, ending) => {
  const { world, hub, lead, codex, as } = await team('', { concurrency: 2, foldsUpdates: false });
  const { id } = await world.send('lead', 'go');
  const first = await lead.turn();
  const tool = await as(lead.connection.credential);
  await tool.route({ target: 'codex', content: 'review', options: { response: true } });
  await codex.say('fine');
  await lead.say('Done; approved.', ending);
  await first.say('I have asked codex.');
  const task = await hub.task(id);
  if (what === 'failure') expect(task.state).toBe('failed');
  else expect(task.turns.map(({ reply }) => reply)).toContain('Done; approved.');
});

test('a status update sent with --wait does not hold the job', async () => {
  const { world, hub, lead, as } = await team();
  const { id } = await world.send('lead', 'go');
  const first = await lead.turn();
  const tool = await as(lead.connection.credential);
  await tool.publish({ to: 'codex', type: 'STATUS_UPDATE', payload: 'half way' }, { wait: true });
  await first.say('Done.');
  const { state, error } = await hub.task(id, { wait: true });
  expect([state, error?.code]).toEqual(['completed', undefined]);
});

test("a model's escalation keeps its task open for the person's decision", async () => {
  const { world, hub, lead, as } = await team();
  const { id } = await world.send('lead', 'go');
  const first = await lead.turn();
  await (await as(lead.connection.credential)).publish({ type: 'ESCALATION', payload: 'Drop the table?' });
  await first.say('I have asked the person.');
  expect(await hub.task(id)).toMatchObject({ state: 'input-required', question: 'Drop the table?' });
});

test('forget takes a waiting job', async () => {
  const { world, hub, lead, codex } = await team();
  const { threadId } = await world.send('lead', 'go');
  await lead.say(`${ASK}\n@human --response ok?`);
  await codex.turn();
  await world.json(['forget', threadId]);
  expect((await hub.history()).tasks).toEqual([]);
});

test('a bad mention in a notice turn does not end a job whose answer is still coming', async () => {
  const { world, hub, lead, codex } = await team('limits: { long_hold: 1ms }');
  const { id } = await world.send('lead', 'go');
  await lead.say(ASK);
  const review = await codex.turn();
  codex.connection.update({ status: 'waiting', hold: 'a permission' });
  await review.report({ kind: 'question', question: 'Run rm?' });
  await lead.say('@gemini for your information, codex is slow');
  expect((await hub.task(id)).state).toBe('working');
});
