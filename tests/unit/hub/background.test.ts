import { expect, test } from 'vitest';
import { Background } from '../../../src/hub/agents/background.js';

test.each([
  ['human', 'Run rm?'],
  ['token:1', null],
  ['node:far/human', null],
])('a prompt between turns, which may be for a subagent of the person, shows to %s as %s', (origin, shown) => {
  const job = { id: 'job', origin, background: JSON.stringify([{ kind: 'subagent', id: 'a1' }]) };
  const agent = { prompt: { text: 'Run rm?' }, open: new Map(), ownTurn: null };
  const store = { tasks: { withBackground: () => [job] } };
  expect(new Background({ store, registry: { byKey: () => agent } }).questionFor(job)).toBe(shown);
});
