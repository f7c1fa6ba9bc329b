import { describe, expect, test } from 'vitest';
import { newWorld } from '../../support/hub-world.js';
import { agentOf, gate, quiet } from '../../support/programs.js';

describe('a task assignment', () => {
  test("is answered by a report that carries the request's correlation id, else its id", async () => {
    const world = newWorld();
    const hub = await world.hub();
    const lead = await agentOf(world, 'lead');
    await agentOf(world, 'codegen', ({ payload }) =>
      payload.issue ? { files: 2 } : Promise.reject(new Error('no issue')),
    );
    const assign = (more) => hub.publish({ from: 'lead', to: 'codegen', type: 'TASK_ASSIGNMENT', ...more });
    await assign({ correlationId: 'job-1', payload: { issue: 7 } });
    const { id } = await assign({ payload: {} });
    await quiet(world);
    expect([...lead]).toMatchObject([
      { type: 'RESULT_REPORT', from: 'codegen', correlationId: 'job-1', payload: { files: 2 } },
      { type: 'ERROR_REPORT', correlationId: id, payload: { message: 'no issue' } },
    ]);
  });

  test('shows progress, and ends with the report of its assignee alone', async () => {
    const world = newWorld();
    const hub = await world.hub();
    await agentOf(world, 'codegen', () => gate().opened, { concurrency: 2 });
    await agentOf(world, 'other');
    const assign = async (correlationId) =>
      (await hub.publish({ to: 'codegen', type: 'TASK_ASSIGNMENT', correlationId, payload: 'work' })).tasks[0];
    const [good, bad] = [await assign('good'), await assign('bad')];
    const report = (from, type, correlationId, payload) =>
      hub.publish({ from, to: 'human', type, correlationId, payload });

    await report('codegen', 'STATUS_UPDATE', 'good', { percent: 40 });
    expect(await hub.task(good.id)).toMatchObject({ progress: { percent: 40 }, finishedAt: null });
    await expect(report('other', 'RESULT_REPORT', 'good', 'forged')).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await report('codegen', 'RESULT_REPORT', 'good', { ok: true });
    await report('codegen', 'ERROR_REPORT', 'bad', { error: { code: 'NO_DISK', message: 'full' } });
    expect(await hub.task(good.id)).toMatchObject({ state: 'completed', result: { ok: true } });
    expect(await hub.task(bad.id)).toMatchObject({ state: 'failed', error: { code: 'NO_DISK', message: 'full' } });
  });

  test('expires after its ttl, and counts priority from 0 for critical', async () => {
    const world = newWorld();
    const hub = await world.hub();
    await (await agentOf(world, 'away')).close();
    const assign = async (more) =>
      (await hub.publish({ to: 'away', type: 'TASK_ASSIGNMENT', payload: 1, ...more })).tasks[0];
    expect(
      (await Promise.all([0, 1, 2, 3].map((priority) => assign({ priority })))).map(({ priority }) => priority),
    ).toEqual(['critical', 'high', 'medium', 'low']);
    await expect(assign({ priority: 5 })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
    expect((await hub.task((await assign({ ttl: 10 })).id, { wait: true })).error.code).toBe('EXPIRED');
  });

  test('can be sent from the command line, with JSON as its payload', async () => {
    const world = newWorld();
    await agentOf(world, 'codegen', ({ payload }) => `issue ${payload.issue}`);
    const args = ['send', 'codegen', '{"issue": 7}', '--type', 'task_assignment', '--priority', '5', '--wait'];
    expect(await world.json(args)).toMatchObject([{ type: 'TASK_ASSIGNMENT', priority: 'critical', reply: 'issue 7' }]);
  });
});

test('an escalation goes to the person, and stays open until it is answered', async () => {
  const world = newWorld();
  const hub = await world.hub();
  await agentOf(world, 'worker', async () => {
    const { tasks } = await hub.publish(
      { to: 'anyone', type: 'ESCALATION', payload: { reason: 'score 40' } },
      { wait: true },
    );
    return tasks[0].reply;
  });
  const answer = world.ask('worker', 'go');
  const { task } = await world.event((event) => event.task?.state === 'input-required');
  expect(task).toMatchObject({ from: 'worker', to: 'human', priority: 'high', payload: { reason: 'score 40' } });
  await hub.reply(task.id, 'ship it');
  expect((await answer).reply).toBe('ship it');
});

test('capabilities are answered from the registry, and cost no agent a turn', async () => {
  const world = newWorld();
  const hub = await world.hub();
  const reviewer = await agentOf(world, 'reviewer', undefined, { capabilities: ['review'] });
  await agentOf(world, 'tester');
  const query = async (payload) =>
    (await hub.publish({ to: 'broadcast', type: 'CAPABILITY_QUERY', payload })).tasks.map(({ result }) => result);
  expect(await query()).toMatchObject([
    { name: 'reviewer', capabilities: ['review'] },
    { name: 'tester', capabilities: [] },
  ]);
  await hub.publish({ from: 'tester', type: 'CAPABILITY_RESPONSE', payload: { capabilities: ['test'] } });
  expect(await query({ capability: 'Test' })).toMatchObject([{ name: 'tester' }]);
  expect(reviewer).toHaveLength(0);
});
