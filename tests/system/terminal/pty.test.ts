import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pty } from '../../../src/terminal/pty.js';
import { Screen } from '../../../src/terminal/screen.js';
import { SessionLeader } from '../../../src/terminal/session-leader.js';
import { Transcript } from '../../../src/terminal/transcript.js';
import { plainText } from '../../../src/terminal/typing.js';

const SIZE = { cols: 40, rows: 24 };

function inChunks(bytes: Buffer, size: number) {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}

test('the last line of a program that prints 20 KB and exits at once is there, 100 times', async () => {
  const launch = { command: 'sh', args: ['-c', 'seq 1 4500; exit 3'], cwd: '/', env: { PATH: '/usr/bin:/bin' } };
  for (let run = 0; run < 100; run++) {
    const chunks = [];
    const status = await new Promise((exited) => {
      new Pty(launch, SIZE, { output: (bytes) => chunks.push(bytes), started() {}, stopped() {}, exited });
    });
    expect([status, Buffer.concat(chunks).toString().slice(-12)]).toEqual([3, '4499\r\n4500\r\n']);
  }
});

test.each([1, 2, 3, 7, 64])("the session leader's reports leave the output whole in chunks of %i", (size) => {
  const leader = new SessionLeader();
  const format = leader.mark.replace('\\033', '\x1b').replace('\\007', '\x07');
  const text = 'a\x1b_synapse-other\x07\x1b\x1b[0m語\x07';
  const output = [];
  const reports = [];
  for (const chunk of inChunks(
    Buffer.from(format.replace('%s', 'pid 12') + text + format.replace('%s', 'exit 0')),
    size,
  )) {
    leader.read(
      chunk,
      (bytes) => output.push(bytes),
      (words) => reports.push(words),
    );
  }
  expect(Buffer.concat(output).toString()).toBe(text);
  expect(reports).toEqual([
    ['pid', '12'],
    ['exit', '0'],
  ]);
});

test('a transcript gives back what was printed, however it wraps, scrolls and is split', () => {
  const word = fc.constantFrom('a', 'word ', '日本語', '😀', 'é', ' ', 'x'.repeat(45));
  const line = fc.array(word, { maxLength: 8 }).map((words) => words.join(''));
  const printing = fc.tuple(
    fc.array(line, { minLength: 1, maxLength: 20 }),
    fc.constantFrom(1, 150),
    fc.integer({ min: 1, max: 500 }),
  );
  fc.assert(
    fc.property(printing, ([some, times, size]) => {
      const lines = Array.from({ length: times }, () => some).flat();
      const screen = new Screen(SIZE);
      const transcript = new Transcript(screen, 1e9);
      for (const chunk of inChunks(Buffer.from(lines.join('\r\n')), size)) screen.feed(chunk);
      expect(transcript.lines()).toEqual(lines);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('plain text holds no byte that a program could take for a key', () => {
  const piece = fc.constantFrom('\x1b', '[201~', '\r', '\n', '\t', '\x03', '\x9b', '\x7f', '\0', 'a', ']0;');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => !/[\x00-\x08\x0b-\x1f\x7f-\x9f]/.test(plainText(pieces.join('')))),
    { seed: 1 },
  );
});
