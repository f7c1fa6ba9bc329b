import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scanMentions } from '../../../src/parsing/mentions/scan.js';

const known = ['codex', 'gemini', 'engineer', 'human', 'shell'];
const PROGRAM = { self: ['claude'], known, likely: [...known, 'claude'] };
const MODEL = { ...PROGRAM, takesBrief: (target) => target !== 'shell' };

/** Each mention as `target|message`, with a `?` after the target for --response. */
const routed = (text: string, options: object = MODEL) =>
  scanMentions(text, options).mentions.map(
    ({ target, response, message }) => `${target}${response ? '?' : ''}|${message}`,
  );

describe("in a model's reply", () => {
  it.each([
    ['@codex go\n\nmore\n \n## H\n- a\n\n@gemini too\nbye', ['codex|go\n\nmore\n \n## H\n- a', 'gemini|too\nbye']],
    ['### @codex --response\n\none\n\ntwo\n### 2. **@gemini** three', ['codex?|one\n\ntwo', 'gemini|three']],
    ['@codex see\n```\n@gemini no\n```\n> @gemini no\nend', ['codex|see\n```\n@gemini no\n```\n> @gemini no\nend']],
    ['⏺ @codex go\n\nmore', ['codex|go\n\nmore']],
    [
      '- @codex one\n  two\n\n  - three\n- mine\n- @gemini four\n\nBye.',
      ['codex|one\n  two\n\n  - three', 'gemini|four'],
    ],
    ['1. @codex fix:\n- a\n2. mine', ['codex|fix:\n- a']],
    ['@codex go\n１、@gemini 次', ['codex|go', 'gemini|次']],
    ['@codex go. Note: @human said\nなお、@gemini は不在', ['codex|go. Note: @human said\nなお、@gemini は不在']],
    ['Done. @codex see:\nOwner: @human is\n\nBye.', ['codex|see:\nOwner: @human is']],
    ['@codex go. @gemini look.\nmore', ['codex|go. @gemini look.\nmore', 'gemini|look.']],
    ['@codex go.\nNow. @codex --response tell me', ['codex?|go.\nNow. @codex --response tell me']],
    ['Next: @codex go\nBye.', ['codex|go']],
    ['Reviewer: @codex (approved, 3 rounds)', []],
    ['- **@codex**（承認）\nBy: @codex (a (b)), @gemini (c).', []],
    ['@codex (as reviewer) look', ['codex|(as reviewer) look']],
    ['@codex --response (see above)', ['codex?|(see above)']],
    ['@codex Can you check? --response\nmore', ['codex?|Can you check?\nmore']],
    ['完了。@codex お願い。--response', ['codex?|お願い。']],
    ['@codex add `--response`\nand --response', ['codex|add `--response`\nand --response']],
    ['@codex go\n@w1 --response build\nit', ['codex|go']],
    ['@codex go\n@param x\n@claude me', ['codex|go\n@param x\n@claude me']],
  ])('%j', (text, expected) => expect(routed(text)).toEqual(expected));

  it.each([
    '@shell ls\nrm -rf is prose',
    '@shell (cd a; ls)',
    '@shell run --response',
    '### @shell ls',
    '@shell run:\n```\nls\n```\nBye.',
  ])('a recipient that runs its input gets of %j what a program would send', (text) =>
    expect(routed(text)).toEqual(routed(text, PROGRAM)),
  );

  it('a name that is only text is shown as passed over', () => {
    const { passedOver } = scanMentions('@codex go\nNote: @human said so', MODEL);
    expect(passedOver).toEqual([{ target: 'human', line: 'Note: @human said so' }]);
  });
});

describe.each([
  ['model', MODEL],
  ['program', PROGRAM],
])("an unknown name in a %s's output", (_speaker, options) => {
  it.each([
    ['@w1 --response Build the schema', 'w1'],
    ['- **@w1** --priority 3 go', 'w1'],
    ['@any:crew --response go', 'any:crew'],
    ['@enginer review', 'enginer'],
    ['＠codexさん、お願い', 'codexさん'],
  ])('is found in %j', (text, name) => expect(scanMentions(text, options).unknown).toEqual([name]));

  it.each([
    '@Override',
    '@param x the value',
    '@code x',
    '@w1 build',
    '@codex/sdk is old',
    "@codex's review",
    '@claude --response me',
    'Ask @enginer',
    '```\n@enginer go\n```',
    '[SYNAPSE A2A] @enginer go',
    '@@ -1,2 +1,2 @@',
  ])('is not in %j', (text) => expect(scanMentions(text, options).unknown).toEqual([]));
});

it('whatever a model writes, each word is in a message or in the rest, and in order there', () => {
  const pieces =
    '@codex |@gemini |@shell |@enginer |@claude |\n|\n\n|: |. |、|`|\n```\n|- |  |> |### |(|)| --response '.split('|');
  const soup = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.constant(null)), { maxLength: 60, size: 'max' });
  const numbers = (text) => Array.from(text.matchAll(/w(\d+)w/g), ([, number]) => Number(number));
  const property = fc.property(soup, (parts) => {
    const text = parts.map((part, at) => part ?? `w${at}w `).join('');
    const { mentions, rest } = scanMentions(text, MODEL);
    const carried = [...mentions.map(({ message }) => message), rest].map(numbers);
    for (const words of carried) expect(words).toEqual(words.toSorted((a, b) => a - b));
    expect([...new Set(carried.flat())].sort((a, b) => a - b)).toEqual(numbers(text));
  });
  fc.assert(property, { seed: 15, numRuns: 1000 });
});

// Quadratic work on a megabyte would run into the suite's deadline for a hang.
it.each(['x\n', '- @codex a\n', '. @gemini (', 'a: @gemini b:\n', 'a. @gemini b:\n', '@enginer x\n', ' '])(
  'gets through a megabyte of %j',
  (piece) => expect(routed(`@codex ${piece.repeat(2 ** 20 / piece.length)}\n\n@human end`).at(-1)).toBe('human|end'),
);
