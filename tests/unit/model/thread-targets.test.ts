import { expect, test } from 'vitest';
import { resolveAgent } from '../../../src/model/targets.js';

const shellIn = (project, status = 'idle') => ({
  id: `synapse-shell-${project.slice(1)}`,
  name: 'shell',
  named: false,
  traits: { profile: 'shell', project, unit: null, groups: [] },
  status,
  load: 0,
  paused: false,
});
const [stopped, running, other] = [shellIn('/a', 'stopped'), shellIn('/b'), shellIn('/c')];
const meant = (project, inThread) =>
  resolveAgent('shell', [stopped, running, other], {
    project,
    speaker: null,
    seesAllProjects: true,
    inThread: (agent) => inThread.includes(agent),
  });

test.each([undefined, null, '/a', '/b'])("in a thread, a name means the thread's own agent, said in %s", (project) => {
  expect(meant(project, [stopped])).toBe(stopped);
  expect(meant(project, [other])).toBe(other);
});

test('between namesakes in one thread the folder decides, and never which of them runs', () => {
  expect(meant('/a', [stopped, running])).toBe(stopped);
  expect(() => meant('/c', [stopped, running])).toThrow('shell (synapse-shell-a) in /a, shell (synapse-shell-b) in /b');
  expect(() => meant(undefined, [stopped, running])).toThrow('shell (synapse-shell-a), shell (synapse-shell-b).');
});
