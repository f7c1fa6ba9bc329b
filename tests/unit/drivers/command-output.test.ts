import { expect, test } from 'vitest';
import { layout } from '../../../src/drivers/coding/codex/layout.js';
import { endingOf, rowsAbove, rowsSince, withoutLine } from '../../../src/drivers/coding/shared/command-output.js';

test.each([
  ['new rows', 'a b', 'a b c', 'c'],
  ['the same output again, on a screen that has scrolled', 'a b x', 'b x x', 'x'],
  ['a passing row that has gone', 'a b spinner', 'a b c', 'c'],
  ['nothing new', 'a b', 'a b', ''],
  ['a cleared screen', 'a b', 'c', 'c'],
])('what a command printed: %s', (_, before, now, printed) => {
  expect(rowsSince(before.split(' '), now.split(' '), '/x').join(' ')).toBe(printed);
});

test("the line about our hook is left out however it wraps, and that of the user's stays", () => {
  const users = ['  ⎿  Compacted', '     PreCompact [/bin/sh /mine/hook.sh] completed successfully'];
  const ours = ['     PreCompact [/bin/sh', '     /run/ho', '     ok.sh] completed successfully'];
  const line = 'PreCompact [/bin/sh /run/hook.sh] completed successfully';
  expect(withoutLine([...users, ...ours, 'more'], line)).toEqual([...users, 'more']);
});

test('an echo, hints and the frame of the box are no output', () => {
  const rows = ['■ old', '> /x', 'done', `${' '.repeat(40)}hint`, '─────', ' mode', '> '];
  expect(rowsSince([], rowsAbove({ rows }, { top: 6 }), '/x')).toEqual(['done']);
});

test.each([
  ['• Context compacted', { outcome: 'succeeded', reply: 'Context compacted' }],
  ["• Unrecognized command '/x'.", { outcome: 'failed', error: { code: 'COMMAND_NOT_FOUND' } }],
  ["■ Model 'x' is unavailable.", { outcome: 'failed' }],
  ['■ Conversation interrupted', { outcome: 'canceled' }],
])('%s', (row, ending) => {
  expect(endingOf([row], layout)).toMatchObject(ending);
});
