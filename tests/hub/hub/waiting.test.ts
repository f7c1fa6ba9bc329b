import { expect, test } from 'vitest';
import { caller, hubUrl, ownersToken } from '../../support/a2a.js';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, gate } from '../../support/programs.js';

test('--wait stops waiting for an agent that stops', async () => {
  const world = newWorld();
  const worker = await agentOf(world, 'worker', () => gate().opened);
  await world.send('worker', 'first');
  const send = world.run(['send', 'worker', 'second', '--wait']);
  await world.agent('worker', { queued: 1 });
  await worker.close();
  expect(await send).toMatchObject({ code: 1, stderr: expect.stringContaining('worker is stopped') });
});

test('a wait that has outlived its turn closes no cycle', async () => {
  const world = newWorld();
  const hub = await world.hub();
  const [asked, turnEnded] = [gate(), gate()];
  await agentOf(world, 'first', ({ from }) => {
    if (from !== 'human') return 'free';
    void hub.ask('second', 'you?').catch(() => {});
    return asked.opened;
  });
  await agentOf(world, 'second', () =>
    turnEnded.opened.then(() => hub.ask('first', 'and you?')).then(({ reply }) => reply),
  );
  await world.send('first', 'go');
  const { task } = await world.event((event) => event.task?.to === 'second');
  asked.open();
  await world.agent('first', { status: 'idle' });
  turnEnded.open();
  expect((await hub.task(task.id, { wait: true })).reply).toBe('free');
});

test("a program's question shows in list, and a timeout frees the program from it", async () => {
  const world = newWorld();
  await agentOf(world, 'curious', ({ content }, { askSender }) => (content === 'free?' ? 'free' : askSender('which?')));
  expect((await world.ask('curious', 'go', { timeout: 300 })).error.code).toBe('TIMEOUT');
  expect((await world.ask('curious', 'free?')).reply).toBe('free');
  const { id } = await world.send('curious', 'go');
  expect((await world.agent('curious', { status: 'waiting' })).waitingFor).toContain(`synapse reply ${id}`);
});

test('a report, and a message that is not well-formed text, count once when they are sent twice', async () => {
  const world = newWorld();
  const hub = await world.hub();
  const boss = await agentOf(world, 'boss');
  await agentOf(world, 'worker', () => gate().opened);
  await hub.publish({ from: 'boss', to: 'worker', type: 'TASK_ASSIGNMENT', correlationId: 'job', timeout: 0 });
  const report = { id: 'r1', from: 'worker', to: 'boss', type: 'RESULT_REPORT', correlationId: 'job', payload: 'done' };
  expect(await hub.publish(report)).toEqual(await hub.publish(report));
  const cut = () => world.ask('boss', '😀'.slice(0, 1), { id: 'cut' });
  expect((await cut()).id).toBe((await cut()).id);
  expect(boss.map(({ type }) => type)).toEqual(['RESULT_REPORT', null]);
});

test('a timeout bounds the wait for the person', async () => {
  expect((await newWorld().ask('human', 'may I?', { timeout: 20 })).error.code).toBe('TIMEOUT');
});

test('waiting for events past the newest is refused', async () => {
  const hub = await newWorld().hub();
  await expect(hub.events({ after: 999 }).next()).rejects.toThrow('no event 999');
});

test('an answer that names its question is refused once another is asked', async () => {
  const world = newWorld();
  await agentOf(world, 'curious', async (_, { askSender }) =>
    [await askSender('first?'), await askSender('second?')].join(),
  );
  const { id } = await world.send('curious', 'go');
  const { http } = caller(await hubUrl(world), await ownersToken(world));
  const answer = async (question: string, text: string) =>
    (await http(`/api/tasks/${id}/reply`, { method: 'POST', body: JSON.stringify({ question, text }) })).json();
  await world.task(id, { question: 'first?' });
  await answer('first?', 'one');
  await world.task(id, { question: 'second?' });
  expect((await answer('first?', 'stale')).error.code).toBe('NO_PROMPT');
  await answer('second?', 'two');
  expect((await world.task(id, { state: 'completed' })).reply).toBe('one,two');
});
