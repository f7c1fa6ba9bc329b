import { expect, test } from 'vitest';
import { newWorld } from '../../support/hub-world.js';
import { agentOf } from '../../support/programs.js';
import { answer, ended, latest, start } from '../../support/workflow-runs.js';

const REVIEWED = `steps:
  - { id: write, to: writer, prompt: Write. }
  - id: review
    to: critic
    prompt: Review {{ write.reply }}
    result: { score: 0..100 }
    gates:
      - { if: score >= 80, do: continue }
      - { if: score < 50, escalate: 'Only {{ review.score }}', back_to: write }
      - { back_to: write, limit: 1 }
`;

test('gates go back, stop at their limit and escalate; an answer without its fields is asked for again', async () => {
  const world = newWorld();
  const replies = ['Fine.', 'See {"score": "60"}', { score: 79.5 }, { score: 10 }];
  const writer = await agentOf(world, 'writer', () => '{{ inputs.x }}');
  const critic = await agentOf(world, 'critic', () => replies.shift());
  const running = start(world, REVIEWED);
  expect(await answer(world, 'hm')).toMatchObject({
    type: 'ESCALATION',
    content: expect.stringContaining('limit of 1'),
  });
  expect((await answer(world, 'Retry: shorter')).content).toContain('must start with');
  expect((await answer(world, 'stop')).content).toContain('Only 10');

  expect((await ended(running)).state).toBe('canceled');
  expect(critic[0]).toMatchObject({ type: 'TASK_ASSIGNMENT', content: expect.stringContaining('{{ inputs.x }}') });
  expect(critic[1].content).toContain('"score" is missing');
  expect(writer).toHaveLength(3);
  expect(writer[1].content).toContain('score: 60');
  expect(writer[2].content).toContain('The user says: shorter');
});

test('canceling a run cancels its task', async () => {
  const world = newWorld();
  await agentOf(world, 'slow', (_task, { signal }) => new Promise((done) => signal.addEventListener('abort', done)));
  const running = start(world, 'steps: [{ id: a, to: slow, prompt: A, on_failure: { back_to: a } }]');
  await running.printed('stderr', /sent to slow/);
  await world.json(['run', '--cancel', (await latest(world)).id]);
  expect(await ended(running)).toMatchObject({ state: 'canceled', steps: [{ state: 'canceled' }] });
});
