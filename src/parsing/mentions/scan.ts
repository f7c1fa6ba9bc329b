import { MESSAGE_MARK } from '../../model/driver.js';
import { hasCode, messageOf, OutputRoutingError } from '../../model/errors.js';
import { OUT_OF_TIME, within } from '../../system/time-limit.js';
import { compilePattern, PATTERN_TIME_LIMIT_MS, type Pattern, SLOW_PATTERN } from '../pattern.js';
import { patternFault } from '../pattern-fault.js';
import { type Address, addressReader } from './addresses.js';
import { type FlaggedMessage, readFlags } from './flags.js';
import { blockEnd, endsInColon, type MarkdownLine, readMarkdown } from './markdown.js';

export interface Mention extends FlaggedMessage {
  /** Spelled as in `known`. */
  target: string;
}

export interface MentionOptions {
  /** The speaker's own names, which are never targets. */
  self?: Iterable<string>;
  /** The names that can be mentioned. Without it, any name-shaped word can. */
  known?: Iterable<string>;
  /** A line that matches one of these is never routed. */
  ignorePatterns?: readonly (string | RegExp)[];
  /** Also route a name in the middle of a sentence. */
  anywhere?: boolean;
}

export interface ScanOptions extends Omit<MentionOptions, 'ignorePatterns'> {
  ignore?: readonly Pattern[];
}

export interface MentionScan {
  mentions: Mention[];
  /** Known names that are talked about and not addressed, once for each line. */
  passedOver: { target: string; line: string }[];
  /** The text without the mentions and their blocks. */
  rest: string;
  /** Why nothing is routed, when an ignore pattern ran out of time. */
  fault?: string;
}

const HAS_AT_SIGN = /[@＠]/;
/** Slower than the scan of a text that is nothing but mentions. */
const SCANNED_CHARS_PER_MS = 500;
/** These mark what Synapse itself told an agent. Routing an echo of it would start a loop. */
const SYSTEM_MARKS = [MESSAGE_MARK, 'あなたのアイデンティティ', 'ルーティングルール'];

/**
 * Finds each `@target [--priority N] [--response] message` in a text; docs/mentions.md has the grammar.
 * Throws an OutputRoutingError for an ignore pattern that is invalid or too slow.
 */
export function findMentions(text: string, { ignorePatterns = [], ...options }: MentionOptions = {}): Mention[] {
  const ignore = ignorePatterns.map(toPattern);
  const scan = (): MentionScan => scanMentions(text, { ...options, ignore });
  // A RegExp backtracks, and can only be stopped from outside.
  const timeLimit = 2 * PATTERN_TIME_LIMIT_MS + text.length / SCANNED_CHARS_PER_MS;
  const found = ignorePatterns.some((one) => one instanceof RegExp) ? within(timeLimit, scan) : scan();
  if (found === OUT_OF_TIME)
    throw new OutputRoutingError('ignorePatterns: a RegExp was too slow. Give it as a string, which never backtracks.');
  if (found.fault) throw new OutputRoutingError(`ignorePatterns: ${found.fault}`);
  return found.mentions;
}

function toPattern(source: string | RegExp): Pattern {
  // Unlike `test`, `search` carries no position from one line to the next.
  if (source instanceof RegExp) return { test: (line) => line.search(source) >= 0 };
  const fault = typeof source === 'string' ? patternFault(source) : 'a pattern is a string or a RegExp';
  if (fault) throw new OutputRoutingError(`ignorePatterns: ${fault}`);
  return compilePattern(source);
}

export function scanMentions(text: string, options: ScanOptions): MentionScan {
  const nothing = { mentions: [], passedOver: [], rest: text };
  try {
    return HAS_AT_SIGN.test(text) ? readMentions(text, options) : nothing;
  } catch (error) {
    if (!hasCode(error, SLOW_PATTERN)) throw error;
    return { ...nothing, fault: messageOf(error) };
  }
}

function readMentions(text: string, options: ScanOptions): MentionScan {
  const lines = readMarkdown(text);
  const { addressed, passedOver } = sortAddresses(lines, options);
  const mentions: Mention[] = [];
  const rest: string[] = [];
  let takenUntil = 0;

  lines.forEach((line, index) => {
    if (index < takenUntil) return;
    const addresses = addressed.get(index) ?? [];
    let firstRouted: Address | undefined;
    addresses.forEach((address, place) => {
      const next = addresses[place + 1];
      const { message: opening, ...flags } = readFlags(spokenAfter(address, line.text, next?.start));
      let block = '';
      if (!next && (opening === '' || endsInColon(opening))) {
        takenUntil = blockEnd(lines, index, (below) => addressed.has(below) || isIgnored(lines[below], options));
        block = unindent(lines.slice(index + 1, takenUntil), opening ? line.indent : Infinity);
      }
      const message = opening && block ? `${opening}\n${block}` : opening || block;
      if (!message) return;
      mentions.push({ target: address.target, message, ...flags });
      firstRouted ??= address;
    });
    if (!firstRouted) rest.push(line.text);
    else if (firstRouted.start > line.start) rest.push(line.text.slice(0, firstRouted.start).trimEnd());
  });
  return { mentions, passedOver, rest: mentions.length > 0 ? rest.join('\n').trim() : text };
}

/** Tells the names that are spoken to, by line number, from those that are spoken of. */
function sortAddresses(
  lines: MarkdownLine[],
  options: ScanOptions,
): { addressed: Map<number, Address[]>; passedOver: MentionScan['passedOver'] } {
  const readAddresses = addressReader(options.self ?? [], options.known);
  const addressed = new Map<number, Address[]>();
  const passedOver: MentionScan['passedOver'] = [];
  const routes = (address: Address): boolean => address.separated && (address.opensSentence || !!options.anywhere);

  lines.forEach((line, index) => {
    if (line.kind !== 'prose' || !HAS_AT_SIGN.test(line.text)) return;
    const addresses = readAddresses(line);
    if (addresses.length === 0 || isIgnored(line, options)) return;
    if (addresses.some(routes)) addressed.set(index, addresses.filter(routes));
    const spokenOf = new Set(addresses.filter((address) => !routes(address)).map(({ target }) => target));
    const shown = line.text.trim();
    for (const target of spokenOf) passedOver.push({ target, line: shown });
  });
  return { addressed, passedOver };
}

function isIgnored(line: MarkdownLine | undefined, { ignore = [] }: ScanOptions): boolean {
  const text = line?.text ?? '';
  const trimmed = text.trim();
  return (
    SYSTEM_MARKS.some((mark) => text.includes(mark)) ||
    ignore.some((pattern) => pattern.test(text) || (trimmed !== text && pattern.test(trimmed)))
  );
}

/** What follows a name, without the closing half of emphasis that opened before it. */
function spokenAfter({ end, openEmphasis }: Address, line: string, until: number | undefined): string {
  const spoken = line.slice(end, until).trim();
  if (!openEmphasis) return spoken;
  const closing = [...openEmphasis].reverse().join('');
  return spoken.endsWith(closing) ? spoken.slice(0, -closing.length) : spoken.replace(`${closing} `, ' ');
}

/** Joins a block's lines, less the indent that they share, up to `most`. */
function unindent(block: MarkdownLine[], most: number): string {
  const shared = block.reduce(
    (least, { text, indent }) => (indent < text.length ? Math.min(least, indent) : least),
    most,
  );
  return block
    .map(({ text }) => text.slice(shared))
    .join('\n')
    .replace(/^\n+/, '')
    .trimEnd();
}
