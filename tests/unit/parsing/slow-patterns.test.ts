// Unchecked, this would run for minutes or for ever.
import { expect, onTestFinished, test, vi } from 'vitest';
import { detectErrors, findMentions } from '../../../src/index.js';

const BACKTRACKING = '^(a+)+$';

test('a pattern that would backtrack is linear as text, and is stopped as a RegExp', () => {
  const line = `${'a'.repeat(200)} @codex hello`;
  const options = { known: ['codex'], anywhere: true };
  expect(findMentions(line, { ...options, ignorePatterns: [BACKTRACKING] })).toHaveLength(1);
  expect(() => findMentions(line, { ...options, ignorePatterns: [new RegExp(BACKTRACKING)] })).toThrow('too slow');
  expect(detectErrors(line, { patterns: [{ pattern: BACKTRACKING, code: 'MINE' }] })).toEqual([]);
});

test('time in which a busy machine runs other programs does not make a pattern slow', () => {
  const now = performance.now.bind(performance);
  let waited = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + ++waited);
  onTestFinished(() => clock.mockRestore());
  const output = `${`${'x'.repeat(100)}\n`.repeat(5000)}my failure`;
  const found = detectErrors(output, { patterns: [{ pattern: 'my failure', code: 'MINE' }] });
  expect(found.map(({ code }) => code)).toEqual(['MINE']);
  expect(waited).toBeGreaterThan(2000);
});
