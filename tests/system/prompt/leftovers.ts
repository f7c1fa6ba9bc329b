import { createHash } from 'node:crypto';

/** Output that leaves a terminal other than it found it. */
export const LEFTOVERS = {
  'a query': '\x1b[c',
  'many queries': '\x1b[6n\x1b[>c\x1b[5n\x1b[?1$p\x1bP$qm\x1b\\\x1b[>q\x1b]11;?\x07',
  'line-drawing letters': '\x1b(0',
  'a shift to other letters': '\x1b)0\x0e',
  'a scroll region': '\x1b[3;6r\x1b[?6h',
  'no wrapping, inserting and no tab stops': '\x1b[?7l\x1b[4h\x1b[3g',
  'the cursor above old text': '\x1b[H',
  'the alternate screen': '\x1b[?1049h',
  'paste and mouse modes': '\x1b[?2004h\x1b[?1000h\x1b[?1004h',
  'a title that never ends': '\x1b]0;title',
  'half a sequence': '\x1b[1;',
};

/** 256 KB of the same arbitrary bytes each time. */
export const NOISE = createHash('shake256', { outputLength: 2 ** 18 })
  .update('noise')
  .digest();

/** The text as a format for printf. */
export function printed(text: string): string {
  return text.replaceAll('\n', '\\n').replaceAll('\t', '\\t');
}
