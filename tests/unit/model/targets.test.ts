import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AGENT_STATUSES } from '../../../src/model/agent.js';
import { InvalidTargetError } from '../../../src/model/errors.js';
import { knownWords, resolveTargets } from '../../../src/model/targets.js';

const project = fc.constantFrom(null, '/a', '/b');
const agents = fc
  .array(
    fc.record({
      name: fc.constantFrom('claude', 'claude-2', 'gemini', '00', '設計', 'team'),
      named: fc.boolean(),
      traits: fc.record({
        profile: fc.constantFrom('claude', 'gemini'),
        project,
        unit: fc.constantFrom(null, 'design'),
        groups: fc.subarray(['team', 'leads']),
      }),
      status: fc.constantFrom(...AGENT_STATUSES),
      load: fc.nat(3),
      paused: fc.boolean(),
    }),
    { minLength: 1, maxLength: 8 },
  )
  .map((list) => list.map((agent, n) => ({ ...agent, id: `synapse-${agent.traits.profile}-${8100 + n}` })));

/** The first agent speaks. */
const viewOf = ([speaker], statuses?) => ({
  project: speaker.traits.project,
  speaker,
  seesAllProjects: false,
  statuses,
});
const WORDS = [
  'claude',
  'claude-2',
  'gemini',
  '00',
  '設計',
  'team',
  'leads',
  'design',
  'any:leads',
  'all',
  'nobody',
  'synapse-claude-8101',
];
const word = fc.constantFrom(...WORDS);

function attempt(words, all, view = viewOf(all)) {
  try {
    return resolveTargets(words, all, view);
  } catch (error) {
    expect(error).toBeInstanceOf(InvalidTargetError);
    return null;
  }
}

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });

test('a list is the union of its words, each agent once, and fails when any word does', () => {
  holds(agents, fc.array(word, { minLength: 1, maxLength: 4 }), (all, words) => {
    const each = words.map((one) => attempt([one], all));
    expect(attempt(words, all)).toEqual(each.includes(null) ? null : [...new Set(each.flat())]);
  });
});

test('case and full-width letters change nothing', () => {
  const wide = (text) =>
    text.toUpperCase().replace(/[!-~]/g, (char) => String.fromCharCode(char.charCodeAt(0) + 0xfee0));
  holds(agents, word, (all, one) => void expect(attempt([wide(one)], all)).toEqual(attempt([one], all)));
});

test('an id always reaches exactly its agent', () => {
  holds(agents, (all) => {
    for (const agent of all) expect(attempt([agent.id], all)).toEqual([agent]);
  });
});

test('another project is reached only by an id or by a word that the person chose', () => {
  holds(agents, word, (all, one) => {
    for (const { id, name, named, traits } of attempt([one], all) ?? []) {
      if (traits.project === all[0].traits.project) continue;
      expect([id, named && name, traits.unit, ...traits.groups]).toContain(one.replace('any:', ''));
    }
  });
});

test('all is every running agent of the project but the speaker', () => {
  holds(agents, (all) => {
    const expected = all
      .slice(1)
      .filter(({ status, traits }) => status !== 'stopped' && traits.project === all[0].traits.project);
    expect(attempt(['all'], all)).toEqual(expected);
  });
});

test('any: picks one member, and never a stopped or paused one while another could work', () => {
  const able = ({ status, paused }) => status !== 'stopped' && !paused;
  holds(agents, (all) => {
    const members = attempt(['leads'], all) ?? [];
    const picked = attempt(['any:leads'], all) ?? [];
    expect(picked).toHaveLength(Math.min(1, members.length));
    expect(members).toEqual(expect.arrayContaining(picked));
    expect(picked.some(able)).toBe(members.some(able));
  });
});

test('the status filter lets nothing else through, and a word that resolves can be mentioned', () => {
  holds(agents, word, fc.subarray([...AGENT_STATUSES]), (all, one, statuses) => {
    const reached = attempt([one], all, viewOf(all, statuses));
    for (const { status } of reached ?? []) expect(statuses).toContain(status);
    if (reached) expect(knownWords(all, viewOf(all))).toContain(one);
  });
});
