import { expect, test } from 'vitest';
import { FullScreenExchange } from '../../../src/drivers/prompt/full-screen-exchange.js';
import { ScreenReader } from '../../../src/drivers/prompt/screen-reader.js';
import { Terminal } from '../../../src/terminal/terminal.js';

const PROFILE = { idle_regex: '^>\\s*$', draft_regex: '^> \\S', busy_regex: null, dialog_regex: '^Allow it\\?' };
const BORDER = '─'.repeat(12);
const box = (...rows: string[]) => [BORDER, ...rows, BORDER];

function chat() {
  const terminal = new Terminal({ write() {}, path: '' }, { cols: 30, rows: 16 });
  const reader = new ScreenReader(PROFILE, terminal, () => '');
  terminal.show(Buffer.from('\x1b[?1049h'));
  terminal.onChange(() => reader.noteDraft());
  /** Every byte arrives by itself. */
  function draw(conversation: string[], foot: string[]) {
    const rows = ['Chat', ...conversation, ...Array(6 - conversation.length).fill(''), ...foot];
    for (const byte of Buffer.from(`\x1b[H${rows.map((row) => `${row}\x1b[K\r\n`).join('')}\x1b[J`))
      terminal.show(Buffer.of(byte));
  }
  draw([], box('> '));
  return { terminal, reader, draw };
}

test('a question drawn over the input box is no part of the reply', () => {
  const { terminal, reader, draw } = chat();
  const exchange = new FullScreenExchange(terminal, reader, 'ask', 10_000);
  draw(['You: ask'], box('> '));
  draw(['You: ask'], ['Allow it?', 'one key']);
  draw(['You: ask', 'allowed'], box('> '));
  expect(exchange.reply()).toBe('allowed');
});

test("a draft is the person's down to the border, past an empty line", () => {
  const { reader, draw } = chat();
  draw([], box('> first', '', '  @bob third'));
  expect(reader.showsInput('  @bob third')).toBe(true);
  expect(reader.showsInput('@bob other')).toBe(false);
});
