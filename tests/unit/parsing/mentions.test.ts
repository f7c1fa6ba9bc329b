import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { OutputRoutingError } from '../../../src/model/errors.js';
import { findMentions, type Mention, type MentionOptions, scanMentions } from '../../../src/parsing/mentions/scan.js';
import { readCases } from './cases/read-cases.js';

const self = ['claude', 'synapse-claude-8100'];
const known = ['gemini', 'codex', 'claude-2', '11', 'design'];

/** Each mention as `target|message`. */
function routed(text: string, options: MentionOptions = {}): string[] {
  return findMentions(text, { self, known, ...options }).map(({ target, message }) => `${target}|${message}`);
}

it.each(readCases<{ name: string; text: string; expect: Mention[] }>('mentions.jsonl'))('case: $name', (example) => {
  expect(findMentions(example.text, { self, known })).toStrictEqual(example.expect);
});

describe('where a mention stands', () => {
  it.each([
    '\uFEFF@codex go',
    '\t　@codex go',
    '1. @codex go',
    '12) @codex go',
    '１．＠ｃｏｄｅｘ　go',
    '・@codex go',
    '⏺ @codex go',
    '* - [ ] @codex go',
    'Done! @codex go',
    'Ready? @codex go',
    '完了！@codex go',
    '「完了。」@codex go',
    'Next: @codex go',
    '次：@codex go',
    '**Next:** @codex go',
    'It said "done." @codex go',
    'Done.\r@codex go',
    '\x1b[32m@codex\x1b[0m go',
    'A stray ` is no code. @codex go',
    '``a ` b`` is code. @codex go',
    '```one line```\n@codex go',
    '~~~\n```\n~~~\n@codex go',
    '> quoted\n@codex go',
  ])('routes %j', (text) => expect(routed(text)).toEqual(['codex|go']));

  it.each([
    'Well, @codex go',
    'Ask a peer, e.g. @codex or another',
    'Write: "@codex go"',
    'Write:"@codex go"',
    '@codex.example is a host',
    "@codex's answer is right",
    '@codexes go',
    '@codex --response',
    'Write `this: @codex go` to ask',
    'Write ``a ` b. @codex go`` to ask',
    '~~~\n@codex go\n~~~',
    '````\n```\n@codex go\n```\n````',
    '```\n```sh\n@codex go\n```',
    '- ```\n  @codex go\n  ```',
    '1. Run:\n   ```\n   @codex go\n   ```',
    '```\nnever closed\n\n@codex go',
    '  > Done. @codex go',
    '- > Done. @codex go',
    '@codex go [SYNAPSE A2A]',
  ])('does not route %j', (text) => expect(routed(text)).toEqual([]));

  it('routes mid-sentence names with anywhere, but still no address, URL or code', () => {
    const text =
      'I want @codex to look\nops@gemini now\nhttps://x.test/@gemini now\nsay `@gemini hi`\nこれは@design 向け';
    expect(routed(text, { anywhere: true })).toEqual(['codex|to look', 'design|向け']);
  });
});

describe('the target', () => {
  it.each([
    '@codex, go',
    '@codex，go',
    '@codex、go',
    '@codex：go',
    '**@codex:** go',
    '**@codex**: go',
    '@**codex** go',
    '_@codex_ go',
    '***@codex*** go',
    '**@codex go**',
  ])('is read from %j', (text) => expect(routed(text)).toEqual(['codex|go']));

  it.each([
    ['@レビュー係 見て', 'レビュー係'],
    ['@ﾚﾋﾞｭｰ係 見て', 'レビュー係'],
    ['@ПЁТР 見て', 'Пётр'],
    ['@any:Design 見て', 'any:design'],
    ['@any：design: 見て', 'any:design'],
    ['@any: 見て', 'any'],
    ['@laptop/gpt-4.1 見て', 'laptop/gpt-4.1'],
    ['@worker_ 見て', 'worker_'],
  ])('of %j is spelled as known', (text, target) => {
    const names = ['レビュー係', 'Пётр', 'any', 'any:design', 'laptop/gpt-4.1', 'worker', 'worker_'];
    expect(routed(text, { known: names })).toEqual([`${target}|見て`]);
  });

  it('is never the speaker, even when known', () => {
    expect(routed('@CLAUDE go', { known: ['claude'] })).toEqual([]);
  });

  it('is any name-shaped word without known, and nothing with an empty list', () => {
    expect(findMentions('@Bob go\n@types/node is a package\n**@太郎** 次').map(({ target }) => target)).toEqual([
      'Bob',
      '太郎',
    ]);
    expect(findMentions('@bob go', { known: [] })).toEqual([]);
  });
});

it.each([
  ['--priority 0 go', 0, false, 'go'],
  ['--priority=4 go', 4, false, 'go'],
  ['--priority high go', 3, false, 'go'],
  ['--PRIORITY Critical --response: go', 5, true, 'go'],
  ['－－ｐｒｉｏｒｉｔｙ　５　－－response　go', 5, true, 'go'],
  ['--priority 9 --response go', 1, true, '--priority 9 go'],
  ['--priority 2.5 go', 1, false, '--priority 2.5 go'],
  ['--response-file is a flag', 1, false, '--response-file is a flag'],
  ['explain --priority 5', 1, false, 'explain --priority 5'],
  ['--response\ngo', 1, true, 'go'],
])('reads the flags in %j', (text, priority, response, message) => {
  expect(findMentions(`@codex ${text}`)).toEqual([{ target: 'codex', message, priority, response }]);
});

describe('the block below', () => {
  it.each([
    ['@codex\none\ntwo\n\nBye.', 'one\ntwo'],
    ['@codex:\n\n    one\n      two', 'one\n  two'],
    ['@codex go\nNot this.', 'go'],
    ['@codex 修正：\r\n・あ\r\n・い\r\n', '修正：\n・あ\n・い'],
    ['**@codex fix:**\n- a', 'fix:\n- a'],
    ['@codex fix:\n\n1. a\n\n2. b\n\n   more\n\nBye.', 'fix:\n1. a\n\n2. b\n\n   more'],
    ['@codex fix:\n- a\n  ```\n  x\n\n  ```\n- b\n\nBye.', 'fix:\n- a\n  ```\n  x\n\n  ```\n- b'],
    ['@codex run:\n~~~\na\n\n@gemini no\n~~~\nBye.', 'run:\n~~~\na\n\n@gemini no\n~~~'],
    ['@codex run:\n```\nnever closed\n', 'run:\n```\nnever closed'],
    ['@codex\nRun this:\n\n```\nx\n```\n\nBye.', 'Run this:\n\n```\nx\n```'],
    ['  @codex fix:\n  - a\n    - b', 'fix:\n- a\n  - b'],
    ['- @codex fix:\n  - a\n- my own item', 'fix:\n  - a'],
    ['1. @codex fix:\n- a\n2. my own item', 'fix:\n- a'],
    ['@codex fix:\n- a\n[SYNAPSE A2A] hello', 'fix:\n- a'],
  ])('in %j', (text, message) => expect(routed(text)).toEqual([`codex|${message}`]));

  it('ends before the next mention', () => {
    expect(routed('@codex fix:\n- a\n@gemini\n@design look')).toEqual(['codex|fix:\n- a', 'design|look']);
  });
});

describe('ignore patterns', () => {
  it('take strings and RegExps, and match an indented line too', () => {
    const text = '  DEBUG: @codex a\n@codex skip\n@codex SKIP\n@codex b';
    expect(routed(text, { ignorePatterns: ['^DEBUG', /(?<= )skip/gi] })).toEqual(['codex|b']);
  });

  it.each(['(', 'a(?=b)', 7 as unknown as string])('refuse %j, whatever the text', (pattern) => {
    expect(() => findMentions('', { ignorePatterns: [pattern] })).toThrow(OutputRoutingError);
  });
});

describe('scanMentions', () => {
  it('lists talk about known agents once a line', () => {
    const line = "I asked @Gemini, as @gemini's good, and not @bob or @claude or `@design` but @codex.";
    expect(scanMentions(` ${line}\n> ask @design now`, { self, known }).passedOver).toEqual([
      { target: 'gemini', line },
      { target: 'codex', line },
    ]);
  });

  it('keeps what was not routed as the rest', () => {
    const text = 'I wrote a.ts. @codex test:\n- a\n\n- @gemini review\nBye.';
    expect(scanMentions(text, { known }).rest).toBe('I wrote a.ts.\n\nBye.');
    expect(scanMentions('Nothing here.\r\n', { known }).rest).toBe('Nothing here.\r\n');
  });
});

describe('properties', () => {
  const settings = { seed: 7, numRuns: 300 };
  const pieces = [
    '@codex',
    '＠gemini',
    '@claude',
    ' ',
    '\n',
    ':',
    '. ',
    '`',
    '```',
    '- ',
    '>',
    '**',
    'go',
    '--response',
    '--priority 5',
    '。',
  ];
  const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }).map((parts) => parts.join(''));

  it('gives only known targets with something to say, whatever the line ends', () => {
    const property = fc.property(soup, (text) => {
      const mentions = findMentions(text, { self, known });
      for (const { target, message } of mentions) {
        expect(known).toContain(target);
        expect(message.trim()).not.toBe('');
      }
      expect(findMentions(text.replaceAll('\n', '\r\n'), { self, known })).toEqual(mentions);
    });
    fc.assert(property, settings);
  });

  it('routes nothing that is fenced or quoted', () => {
    const property = fc.property(soup, (text) => {
      expect(routed(`~~~\n${text}\n~~~`)).toEqual([]);
      expect(routed(text.replace(/^/gm, '> '))).toEqual([]);
    });
    fc.assert(property, settings);
  });
});

// Quadratic work on a megabyte would run into the suite's deadline for a hang.
it.each(['@', ' ', '*', '`a', '- ', '@codex ', '. @codex a', '@codex:\n', ' --response', 'あ'])(
  'gets through a megabyte of %j',
  (piece) => {
    expect(routed(`@codex ${piece.repeat(2 ** 20 / piece.length)} @x\n\n@design end`).at(-1)).toBe('design|end');
  },
);
