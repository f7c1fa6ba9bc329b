import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ScrolledRows } from '../../../src/terminal/scrolled-rows.js';
import { Terminal } from '../../../src/terminal/terminal.js';

const ROOM = 8;
const TEXT = ['hello', 'yes', 'hello', 'yes', ...Array.from({ length: 16 }, (_, at) => `line ${at + 1}`)];

/** A title, the end of the first `count` lines, and a prompt. The cursor is then put at `rest`. */
function frame(count: number, rest: string): Buffer {
  const shown = TEXT.slice(0, count).slice(-ROOM);
  const rows = ['Chat', ...shown, ...Array(ROOM - shown.length).fill(''), '>'];
  return Buffer.from(`\x1b[H${rows.map((row) => `${row}\x1b[K`).join('\r\n')}${rest}`);
}

test.each([
  { where: 'at the prompt', rest: '' },
  { where: 'at the top', rest: '\x1b[H' },
  { where: 'in the last line of text', rest: `\x1b[${ROOM + 1};1H` },
])('gives each line once, wherever its frames are cut, with the cursor left $where', ({ rest }) => {
  const cuts = fc.array(fc.array(fc.nat(120), { maxLength: 3 }), { minLength: TEXT.length, maxLength: TEXT.length });
  const property = fc.property(cuts, (cutsByFrame) => {
    const terminal = new Terminal({ write() {}, path: '' }, { cols: 20, rows: ROOM + 2 });
    terminal.show(Buffer.concat([Buffer.from('\x1b[?1049h'), frame(0, rest)]));
    const scrolled = new ScrolledRows(terminal, (rows) => rows.slice(0, -1), 10_000);
    cutsByFrame.forEach((places, at) => {
      const bytes = frame(at + 1, rest);
      [0, ...places.sort((a, b) => a - b)].forEach((from, piece, all) => {
        terminal.show(bytes.subarray(from, all[piece + 1]));
      });
    });
    expect(scrolled.lines()).toEqual(['Chat', ...TEXT]);
    expect(scrolled.skipped).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
