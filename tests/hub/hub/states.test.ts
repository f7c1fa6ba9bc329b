import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AgentConnection } from '../../../src/client/agent-connection.js';
import { isFinished, taskWarning } from '../../../src/model/task.js';
import { Home } from '../../../src/system/home.js';
import { newWorld } from '../../support/hub-world.js';

const NEXT = {
  submitted: ['submitted', 'working', 'completed', 'failed', 'canceled'],
  working: ['working', 'input-required', 'completed', 'failed', 'canceled'],
  'input-required': ['working', 'input-required', 'completed', 'failed', 'canceled'],
};

const TRAITS = {
  profile: 'wild',
  unit: null,
  groups: [],
  capabilities: [],
  accept: null,
  executes: false,
  cwd: '/',
  project: null,
  concurrency: 2,
  source: 'output',
  foldsUpdates: false,
  hostPid: null,
  socket: null,
  routing: { enabled: false, anywhere: false, ignore_patterns: [] },
  detection: { enabled: true, additional_patterns: [] },
};

const report = fc.oneof(
  fc.constantFrom(
    { kind: 'started' },
    { kind: 'returned' },
    { kind: 'returned', failure: 'deaf' },
    { kind: 'warning', warning: taskWarning('SLOW', 'slow') },
  ),
  fc.record({ kind: fc.constant('question'), question: fc.constantFrom(null, 'may I?') }),
  fc.record({
    kind: fc.constant('ended'),
    outcome: fc.constantFrom('answered', 'succeeded', 'failed', 'canceled'),
    reply: fc.constantFrom('fine', 'Error: no'),
  }),
);
const step = fc.record({
  action: fc.oneof({ weight: 4, arbitrary: report }, fc.constantFrom('send', 'send critical', 'cancel')),
  task: fc.nat(3),
});

test('whatever an agent reports, in whatever order, a task only moves forward and ends once', async () => {
  const world = newWorld('limits: { retry_backoff: 1ms }');
  const hub = await world.hub();
  let runs = 0;

  const scenario = async (steps) => {
    const name = `wild${runs++}`;
    const state = { status: 'idle', hold: null, pid: null, relaunch: null };
    const link = new AgentConnection(
      { home: new Home(world.home) },
      { name, port: null, firstPort: 8140, traits: TRAITS },
      state,
      { deliver() {}, interrupt() {} },
      () => {},
    );
    await link.open();
    const ids = [(await world.send(name, 'first')).id];
    for (const { action, task } of steps) {
      const taskId = ids[task % ids.length];
      if (action === 'cancel') await hub.cancel(taskId).catch(({ code }) => expect(code).toBe('CONFLICT'));
      else if (typeof action === 'string')
        ids.push((await world.send(name, 'more', { metadata: { priority: action === 'send' ? 1 : 5 } })).id);
      else link.report({ ...action, taskId });
      await link.flush();
    }
    await link.close();
    const { tasks } = await hub.history({ agent: name });
    const waiting = tasks.filter((task) => !isFinished(task.state));
    expect(waiting.map((task) => task.state)).toEqual(waiting.map(() => 'submitted'));
    expect((await world.agent(name)).queued).toBe(waiting.length);
    for (const task of tasks)
      expect([task.finishedAt !== null, task.error !== null]).toEqual([
        isFinished(task.state),
        isFinished(task.state) && task.state !== 'completed',
      ]);
  };
  await fc.assert(fc.asyncProperty(fc.array(step, { maxLength: 25, size: 'max' }), scenario), { seed: 1, numRuns: 60 });

  const last = await world.send('human', 'end');
  const states = new Map();
  await world.event(({ task }) => {
    if (!task) return false;
    expect(NEXT[states.get(task.id) ?? 'submitted'] ?? [], `after ${states.get(task.id)}`).toContain(task.state);
    states.set(task.id, task.state);
    return task.id === last.id;
  });
  expect(new Set(states.values())).toEqual(new Set(['submitted', 'completed', 'failed', 'canceled']));
});
