import { expect, test } from 'vitest';
import { parseUntrusted } from '../../../src/protocol/json-text.js';

const BRACKETS = '[{'.repeat(20_000);

test('hopeless nesting is refused without being parsed', () => {
  for (const start of ['', '["\\\\",', '["]]\\"",']) expect(() => parseUntrusted(start + BRACKETS)).toThrow(/nested/);
});

test('brackets in a text, or side by side, are no nesting', () => {
  for (const value of [BRACKETS, [`"${BRACKETS}`], ['\\', BRACKETS], Array(20_000).fill([{}])])
    expect(parseUntrusted(JSON.stringify(value))).toEqual(value);
});
