import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { newWorld } from '../../support/hub-world.js';
import { agentOf } from '../../support/programs.js';

describe('a timeout interrupts the turn', () => {
  test("of a workflow's step", async () => {
    const world = newWorld();
    await agentOf(world, 'slow', ({ content }, { signal }) => (content === 'next' ? 'free' : once(signal, 'abort')));
    const flow = world.file('flow.yaml', 'steps: [{ id: one, to: slow, prompt: Work., timeout: 200ms }]');
    expect(JSON.parse((await world.run(['run', flow, '--json'])).stdout).state).toBe('failed');
    expect((await world.ask('slow', 'next')).reply).toBe('free');
  });
});
