import { nameKey } from '../../model/agent.js';
import { MESSAGE_MARK } from '../../model/driver.js';
import type { Pattern } from '../pattern.js';
import { type Address, addressReader } from './addresses.js';
import { type MarkdownLine, matchAt, wordsStart } from './markdown.js';
import { unknownNameReader } from './unknown-names.js';

export interface ScanOptions {
  self?: Iterable<string>;
  known?: Iterable<string>;
  anywhere?: boolean;
  ignore?: readonly Pattern[];
  /** For a model's reply: whether this target gets a whole brief. One that runs what it is sent does not. */
  takesBrief?: (target: string) => boolean;
  /** The names that an unknown one may be a slip for. Without them, unknown names are not looked for. */
  likely?: readonly string[];
}

/** Where a text names whom. The maps go by line number. */
export interface Outline {
  lines: MarkdownLine[];
  /** Every known name outside code, quotes and ignored lines. */
  named: Map<number, Address[]>;
  /** Those that stand where a mention may stand. */
  addressed: Map<number, Address[]>;
  /** All the others. */
  talk: Set<Address>;
  /** Lines that open with a name that is meant for an agent, and is nobody's. */
  unknown: Map<number, string>;
  takesBrief(target: string): boolean;
  isIgnored(line: MarkdownLine | undefined): boolean;
}

export const HAS_AT_SIGN = /[@＠]/;
/** These mark what Synapse itself told an agent. Routing an echo of it would start a loop. */
const SYSTEM_MARKS = [MESSAGE_MARK, 'あなたのアイデンティティ', 'ルーティングルール'];
/** A parenthesis, and then the line's end or the next name of a list. */
const ONLY_PARENTHESIS =
  /\s*[(（](?:[^()（）]|[(（][^()（）]{0,200}[)）]){0,500}[)）][\s*_,，、;.。]*(?:$|(?:and\s+)?[@＠])/y;

/** Tells the names that are spoken to from those that are spoken of. */
export function outlineOf(lines: MarkdownLine[], options: ScanOptions): Outline {
  const { takesBrief = () => false, ignore = [], anywhere = false, likely } = options;
  const self = Array.from(options.self ?? [], nameKey);
  const readAddresses = addressReader(self, options.known);
  const readUnknown = likely && unknownNameReader(self, likely, options.takesBrief !== undefined);
  const outline: Outline = {
    lines,
    named: new Map(),
    addressed: new Map(),
    talk: new Set(),
    unknown: new Map(),
    takesBrief,
    isIgnored: (line) => isIgnored(line?.text ?? '', ignore),
  };

  lines.forEach((line, index) => {
    if (line.kind !== 'prose' || !HAS_AT_SIGN.test(line.text)) return;
    const addresses = readAddresses(line);
    const opening = wordsStart(line);
    const unknown = addresses[0]?.start === opening ? undefined : readUnknown?.(line);
    if ((addresses.length === 0 && !unknown) || outline.isIgnored(line)) return;
    if (unknown) outline.unknown.set(index, unknown);
    const routes = ({ target, start, end, separated, opensSentence }: Address): boolean =>
      separated &&
      (opensSentence || anywhere || (start === opening && takesBrief(target))) &&
      !(takesBrief(target) && matchAt(ONLY_PARENTHESIS, line.text, end));
    for (const address of addresses) if (!routes(address)) outline.talk.add(address);
    const routed = addresses.filter((address) => !outline.talk.has(address));
    outline.named.set(index, addresses);
    if (routed.length > 0) outline.addressed.set(index, routed);
  });
  return outline;
}

function isIgnored(text: string, ignore: readonly Pattern[]): boolean {
  const trimmed = text.trim();
  return (
    SYSTEM_MARKS.some((mark) => text.includes(mark)) ||
    ignore.some((pattern) => pattern.test(text) || (trimmed !== text && pattern.test(trimmed)))
  );
}
