// A2A callers and workflows see a job of several turns as one task.
import { expect, test } from 'vitest';
import { caller, message, ownersToken, webhook } from '../../support/a2a.js';
import { newWorld } from '../../support/hub-world.js';
import { modelOf } from '../../support/model-agent.js';
import { ended, start } from '../../support/workflow-runs.js';

const told = ({ task, statusUpdate, artifactUpdate }) =>
  (task ?? statusUpdate)?.status.state.replace('TASK_STATE_', '') ?? artifactUpdate.artifact.parts[0].text;

async function open() {
  const world = newWorld('push_allow: [127.0.0.1]\n');
  const [lead, codex] = [await modelOf(world, 'lead'), await modelOf(world, 'codex')];
  const review = async () => {
    for (const verdict of ['wrong', 'approved']) {
      await lead.say('@codex --response review this');
      await codex.say(verdict);
    }
    await lead.say('Done.');
  };
  return { world, lead, review, a2a: caller((await world.agent('lead')).url, await ownersToken(world)) };
}

test('a blocking send and its webhook get the last word alone', async () => {
  const { a2a, review } = await open();
  const hook = await webhook();
  const [task] = await Promise.all([a2a.send('go', {}, { taskPushNotificationConfig: { url: hook.url } }), review()]);
  expect(task).toMatchObject({
    status: { state: 'TASK_STATE_COMPLETED' },
    artifacts: [{ parts: [{ text: 'Done.' }] }],
  });
  const pushes = await hook.until(({ body }) => told(body) === 'COMPLETED');
  expect(pushes.map(({ body }) => told(body))).toEqual(['WORKING', 'Done.', 'COMPLETED']);
});

test('a stream stays open through every turn', async () => {
  const { a2a, review } = await open();
  const { events } = await a2a.stream('SendStreamingMessage', { message: message('go') });
  await review();
  expect((await events).map(told)).toEqual(['SUBMITTED', 'WORKING', 'Done.', 'COMPLETED']);
});

test("the owner answers a job's question to the person in words", async () => {
  const { a2a, lead } = await open();
  const [asking] = await Promise.all([a2a.send('go'), lead.say('@human --response how many?')]);
  expect(asking.status).toMatchObject({
    state: 'TASK_STATE_INPUT_REQUIRED',
    message: { parts: [{ text: 'how many?' }] },
  });
  const [task] = await Promise.all([a2a.send('three', { taskId: asking.id }), lead.say('Done.')]);
  expect(lead.handed[1].content).toMatch(/\nthree$/);
  expect(task).toMatchObject({ id: asking.id, artifacts: [{ parts: [{ text: 'Done.' }] }] });
});

test("a workflow's step ends with its job", async () => {
  const { world, review } = await open();
  const [run] = await Promise.all([
    ended(start(world, 'name: one\nsteps:\n  - { id: a, to: lead, prompt: go }\n')),
    review(),
  ]);
  expect(run).toMatchObject({ state: 'completed', steps: [{ reply: 'Done.' }] });
});
