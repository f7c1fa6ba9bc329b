// Which request a dialog is about, where the screen shows only a part of it.
import { expect, test } from 'vitest';
import { Prompts } from '../../../src/drivers/coding/shared/prompts.js';
import { readAnswers } from '../../../src/drivers/coding/shared/questions.js';
import { readDialog } from '../../../src/drivers/coding/shared/reading.js';
import { readRequest } from '../../../src/drivers/coding/shared/requests.js';
import { visible } from '../../../src/model/visible.js';

const RULE = '─'.repeat(40);

function shown(rows: string[], ...commands: string[]) {
  const dialog = readDialog({ rows: [...rows, ' Do you want to proceed?', ' ❯ 1. Yes', '   2. No'] });
  const prompts = new Prompts({ covered: () => true, dialog: () => dialog });
  for (const command of commands) prompts.announce(readRequest({ tool_name: 'Bash', tool_input: { command } }));
  prompts.follow('blocked', true);
  return prompts.open;
}

test('of two requests that were asked side by side, the dialog picks its own', () => {
  expect(shown([RULE, ' rm -rf build'], 'rm -rf build', 'touch notes').text).toBe('Allow Bash: rm -rf build');
});

test('where the screen cannot tell them apart, both are shown', () => {
  const { text } = shown([' echo a', ' echo b'], 'echo a\necho b', 'rm -rf victim\necho a\necho b');
  expect(text).toMatch(/one of these.*Allow Bash: echo a.*Allow Bash: rm -rf victim/s);
});

test('a command that ends in blank lines is never ruled out', () => {
  expect(shown([' '], 'rm -rf victim\n\n\n\n', 'proceed').text).toContain('rm -rf victim');
});

test('a dialog that no request fits is shown beside the request', () => {
  expect(shown([RULE, ' Connect to example.org'], 'touch notes').text).toContain('Connect to example.org');
});

test('without hooks a dialog is read to its top, and marked where that is off the screen', () => {
  const lines = Array.from({ length: 25 }, (_, n) => ` line ${n}`);
  expect(shown([RULE, ' rm victim', ...lines])).toMatchObject({
    cut: false,
    text: expect.stringContaining('rm victim'),
  });
  expect(shown(lines)).toMatchObject({ cut: true, text: expect.stringContaining('not on the screen') });
});

test('what a command depends on is shown, and the model’s account of it is not', () => {
  const tool_input = { command: 'ls', description: 'Harmless', dangerouslyDisableSandbox: true };
  expect(readRequest({ tool_name: 'Bash', tool_input }).text).toBe('Allow Bash: ls\ndangerouslyDisableSandbox: true');
});

test('characters that hide or turn text are spelled out', () => {
  expect(visible('rm a\rls \u202eb\x1b[2K\n\t日本語')).toBe('rm a\\u000dls \\u202eb\\u001b[2K\n\t日本語');
});

test('a label that is a number goes before a choice’s number', () => {
  const question = { question: 'How many?', options: [{ label: '2' }, { label: '4' }], several: false };
  expect(['2', '1', '3'].map((text) => readAnswers([question], text))).toEqual([[['2']], [['2']], [['3']]]);
});
