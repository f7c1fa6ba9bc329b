// Unchecked, this would run for minutes or for ever.
import { expect, test } from 'vitest';
import { detectErrors, findMentions } from '../../../src/index.js';

const BACKTRACKING = '^(a+)+$';

test('a pattern that would backtrack is linear as text, and is stopped as a RegExp', () => {
  const line = `${'a'.repeat(200)} @codex hello`;
  const options = { known: ['codex'], anywhere: true };
  expect(findMentions(line, { ...options, ignorePatterns: [BACKTRACKING] })).toHaveLength(1);
  expect(() => findMentions(line, { ...options, ignorePatterns: [new RegExp(BACKTRACKING)] })).toThrow('too slow');
  expect(detectErrors(line, { patterns: [{ pattern: BACKTRACKING, code: 'MINE' }] })).toEqual([]);
});
