import { plainLines } from '../lines.js';

/** As much of a line's Markdown structure as mentions depend on. */
export interface MarkdownLine {
  text: string;
  /** `fence` opens a code block; `code` is the rest of it, the closing line included. */
  kind: 'blank' | 'prose' | 'quote' | 'fence' | 'code';
  indent: number;
  /** The list marker without its number, so that the items of one list share it. Empty outside an item's first line. */
  marker: string;
  /** Where the words begin, after the indent and any list markers. */
  start: number;
}

// The round and starred bullets are those that coding CLIs print before a reply.
const LIST_MARKERS =
  /(?:(?:[-*+－]\s|[•◦・･●⏺✦]|[\d０-９]{1,9}(?:[.)]\s|[．）、])|[(（][\d０-９]{1,9}[)）]|\[[ xX]\]\s)\s*){1,8}/y;
const OPENING_FENCE = /(`{3,})[^`]*$|(~{3,})/y;
const HEADING = /#{1,6}\s+/y;
const REPLY_BULLET = /[●⏺✦]/;
const BLANK: MarkdownLine = { text: '', kind: 'blank', indent: 0, marker: '', start: 0 };

/** A fence that is never closed runs to the end. Indentation alone makes no code. */
export function readMarkdown(source: string): MarkdownLine[] {
  const lines: MarkdownLine[] = [];
  let fence: { run: string; column: number } | undefined;
  for (const text of plainLines(source)) {
    const indent = text.length - text.trimStart().length;
    if (fence) {
      // A fence that is indented much further is an example inside the code.
      if (indent < fence.column + 4 && closes(text.trim(), fence.run)) fence = undefined;
      lines.push({ text, kind: 'code', indent, marker: '', start: indent });
    } else if (indent === text.length) {
      lines.push(text ? { ...BLANK, text, indent } : BLANK);
    } else {
      const markers = matchAt(LIST_MARKERS, text, indent)?.[0] ?? '';
      const start = indent + markers.length;
      const opening = matchAt(OPENING_FENCE, text, start);
      const run = opening?.[1] ?? opening?.[2];
      if (run) fence = { run, column: start };
      const kind = run ? 'fence' : /[>＞]/.test(text.charAt(start)) ? 'quote' : 'prose';
      lines.push({ text, kind, indent, marker: /[^\d０-９]/.exec(markers)?.[0] ?? '', start });
    }
  }
  return lines;
}

function closes(text: string, run: string): boolean {
  return text.startsWith(run) && text === run.charAt(0).repeat(text.length);
}

/** Where a line's words begin, after a heading's signs and number too. */
export function wordsStart({ text, start }: MarkdownLine): number {
  const signs = matchAt(HEADING, text, start)?.[0];
  return signs ? start + signs.length + (matchAt(LIST_MARKERS, text, start + signs.length)?.[0].length ?? 0) : start;
}

export function opensItem({ marker }: MarkdownLine): boolean {
  return marker !== '' && !REPLY_BULLET.test(marker);
}

/** Runs a sticky expression at one place. */
export function matchAt(sticky: RegExp, text: string, index: number): RegExpExecArray | null {
  sticky.lastIndex = index;
  return sticky.exec(text);
}

/** The line with its code spans overwritten by backticks, so that every other character keeps its place. */
export function hideInlineCode(line: string): string {
  if (!line.includes('`')) return line;
  // Knowing the last run of each length tells at once whether a run is ever closed.
  const lastRun = new Map<number, number>();
  for (const run of line.matchAll(/`+/g)) lastRun.set(run[0].length, run.index);

  let openLength = 0;
  return line.replace(/`+|[^`]+/g, (piece: string, index: number) => {
    if (!piece.startsWith('`')) return openLength ? '`'.repeat(piece.length) : piece;
    if (openLength === piece.length) openLength = 0;
    else if (!openLength && lastRun.get(piece.length) !== index) openLength = piece.length;
    return piece;
  });
}

/** Also when the colon is inside emphasis: `**Fix these:**`. */
export function endsInColon(text: string): boolean {
  return /[:：][*_]{0,3}$/.test(text.trimEnd().slice(-4));
}

/**
 * Where the paragraph, list or code block below a line ends (exclusive). A block that ends in a colon takes the next
 * one with it. `stopsAt` ends it early, before a line that is not its to take.
 */
export function blockEnd(lines: MarkdownLine[], above: number, stopsAt: (index: number) => boolean): number {
  const owner = lines[above] ?? BLANK;
  let end = above + 1;
  let first: MarkdownLine | undefined;
  for (let index = end; index < lines.length; index++) {
    const line = lines[index] ?? BLANK;
    if (line.kind === 'blank') continue;
    if (line.kind !== 'code') {
      const previous = lines[end - 1] ?? BLANK;
      if (!first || (!first.marker && previous.kind !== 'code' && endsInColon(previous.text))) {
        first = line;
      } else if (index > end || previous.kind === 'code') {
        // Only a list goes on after a blank line or a code block.
        if (!first.marker || !(line.indent > first.indent || line.marker === first.marker)) break;
      }
      if (leavesItem(owner, line) || stopsAt(index)) break;
    }
    end = index + 1;
  }
  return end;
}

/** Where the list item that opens at a line ends (exclusive), with all that is indented below it. */
export function itemEnd(lines: MarkdownLine[], first: number, stopsAt: (index: number) => boolean): number {
  const item = lines[first] ?? BLANK;
  let end = first + 1;
  for (let index = end; index < lines.length; index++) {
    const line = lines[index] ?? BLANK;
    if (line.kind === 'blank') continue;
    const runsOn = index === end && !line.marker && wordsStart(line) === line.start && lines[end - 1]?.kind !== 'code';
    if (line.kind !== 'code' && (stopsAt(index) || !(line.indent > item.indent || runsOn))) break;
    end = index + 1;
  }
  return end;
}

/** Joins lines, less the indent that they share, up to `most`. */
export function unindent(lines: MarkdownLine[], most: number): string {
  const shared = lines.reduce(
    (least, { text, indent }) => (indent < text.length ? Math.min(least, indent) : least),
    most,
  );
  return lines
    .map(({ text }) => text.slice(shared))
    .join('\n')
    .trimEnd();
}

/** The next item of a list is beside the one before it, not below it. */
function leavesItem(item: MarkdownLine, line: MarkdownLine): boolean {
  if (!item.marker || !line.marker) return false;
  return line.indent < item.indent || (line.indent === item.indent && line.marker === item.marker);
}
