import { expect, test } from 'vitest';
import { modelOf } from '../../support/model-agent.js';
import { agentOf, contents, gate } from '../../support/programs.js';
import { laptopAndBuild } from './nodes.js';

test('a job on another node shows what it waits for, asks the person here, and ends with its last word', async () => {
  const { laptop, build } = await laptopAndBuild();
  const review = gate();
  await agentOf(build, 'reviewer', () => review.opened);
  const turns = { go: '@reviewer --response review it', fine: '@human --response Ship it?', yes: 'Shipped.' };
  await agentOf(build, 'lead', ({ content }) => turns[content]);
  await laptop.agent('build/lead');

  const { id } = await laptop.send('build/lead', 'go');
  expect(await laptop.task(id, ({ waitingFor }) => waitingFor.length > 0)).toMatchObject({ state: 'working' });
  const waiting = laptop.spawn(['task', id, '--wait']);
  await waiting.printed('stderr', /build\/lead: waiting on node build for task \w+/);
  review.open('fine');
  await laptop.task(id, { state: 'input-required', question: 'Ship it?' });
  await laptop.json(['reply', id, 'yes']);
  const task = await laptop.task(id, { state: 'completed' });
  expect(task).toMatchObject({ reply: 'Shipped.', waitingFor: [] });
  expect((await waiting.result).stdout).toContain('Reply:\nShipped.');
  expect(task.turns).toMatchObject(Object.values(turns).map((reply) => ({ agent: 'build/lead', reply })));
});

test('an answer that opens with the name of its asker on another node arrives once', async () => {
  const { laptop, build } = await laptopAndBuild();
  const reviewer = await modelOf(build, 'reviewer');
  const lead = await agentOf(laptop, 'lead', ({ content }) => (content === 'go' ? '@reviewer --response look' : ''));
  await Promise.all([laptop.agent('build/reviewer'), build.agent('laptop/lead')]);
  const job = laptop.ask('lead', 'go');
  await reviewer.say('@lead Thanks. The bound is wrong.');
  await job;
  expect(contents(lead)).toEqual(['go', '@lead Thanks. The bound is wrong.']);
  expect(await build.json(['history'])).toHaveLength(1);
});

test('a cancel reaches what a job waits for on another node', async () => {
  const { laptop, build } = await laptopAndBuild();
  await agentOf(build, 'reviewer', () => gate().opened);
  await agentOf(laptop, 'lead', () => '@build/reviewer --response review it');
  await laptop.agent('build/reviewer');
  const { id } = await laptop.send('lead', 'go');
  const { task } = await build.event(({ type }) => type === 'task.delivered');
  await laptop.json(['cancel', id]);
  expect(await build.task(task.id, { state: 'canceled' })).toMatchObject({ content: 'review it' });
});
