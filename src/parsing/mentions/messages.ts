import type { Address } from './addresses.js';
import { type FlaggedMessage, readFlags, readModelsFlags } from './flags.js';
import { blockEnd, endsInColon, itemEnd, type MarkdownLine, opensItem, unindent, wordsStart } from './markdown.js';
import type { Outline } from './outline.js';

export interface Mention extends FlaggedMessage {
  /** Spelled as in `known`. */
  target: string;
}

interface Messages {
  mentions: Mention[];
  /** Names that would be mentions, were they not part of another's message. */
  spokenOf: Set<Address>;
  /** The text that no message took. */
  rest: string;
}

/** A line with its number. */
type Place = { line: MarkdownLine; index: number };

/** Gives each mention its message. */
export function readMessages(outline: Outline): Messages {
  const mentions: Mention[] = [];
  const spokenOf = new Set<Address>();
  const rest: string[] = [];
  let takenUntil = 0;
  let brief: { mention: Mention; end: number } | undefined;

  outline.lines.forEach((line, index) => {
    const taken = index < takenUntil;
    if (brief && index >= brief.end) brief = undefined;
    const addresses = spokenTo(outline, index, taken, spokenOf);
    let firstRouted: Address | undefined;
    addresses.forEach((address, at) => {
      const next = addresses[at + 1];
      const opensBrief = at === 0 && address.start === wordsStart(line) && outline.takesBrief(address.target);
      const { mention, end } = opensBrief
        ? readBrief(outline, { line, index }, address)
        : readShort(outline, { line, index }, address, next);
      if (brief?.mention.target === mention.target) {
        // The brief holds these words already.
        brief.mention.response ||= mention.response;
      } else if (mention.message) {
        mentions.push(mention);
        takenUntil = Math.max(takenUntil, end);
        firstRouted ??= address;
        if (opensBrief) brief = { mention, end };
      }
    });
    if (taken) return;
    if (!firstRouted) rest.push(line.text);
    else if (firstRouted.start > wordsStart(line)) rest.push(line.text.slice(0, firstRouted.start).trimEnd());
  });
  return { mentions, spokenOf, rest: rest.join('\n').trim() };
}

/** A line's mentions. Inside a model's message a name after a colon is text, and goes to `spokenOf`. */
function spokenTo(outline: Outline, index: number, taken: boolean, spokenOf: Set<Address>): Address[] {
  let inMessage = taken;
  return (outline.addressed.get(index) ?? []).filter((address) => {
    if (inMessage && address.afterColon) spokenOf.add(address);
    else inMessage = outline.takesBrief(address.target);
    return !spokenOf.has(address);
  });
}

/** Everything up to the next mention that opens a line, or in a list, the item. */
function readBrief(outline: Outline, { line, index }: Place, address: Address): { mention: Mention; end: number } {
  const { lines } = outline;
  const { message: opening, ...flags } = readModelsFlags(spokenAfter(address, line.text, undefined));
  const stopsAt = (below: number): boolean => opensMessage(outline, below);
  let end = index + 1;
  if (!opensItem(line)) while (end < lines.length && !stopsAt(end)) end++;
  else end = Math.max(itemEnd(lines, index, stopsAt), leadsOn(opening) ? blockEnd(lines, index, stopsAt) : end);
  const below = unindent(lines.slice(index + 1, end), opening ? line.indent : Infinity);
  const message = opening ? `${opening}\n${below}`.trimEnd() : below.replace(/^\s*\n/, '');
  return { mention: { target: address.target, message, ...flags }, end };
}

/** The rest of the line, or up to the `next` mention on it. An empty one or a final colon takes the block below. */
function readShort(
  outline: Outline,
  { line, index }: Place,
  address: Address,
  next: Address | undefined,
): { mention: Mention; end: number } {
  const { lines, addressed, unknown } = outline;
  const lenient = outline.takesBrief(address.target);
  const spoken = spokenAfter(address, line.text, next?.start);
  const { message: opening, ...flags } = lenient ? readModelsFlags(spoken) : readFlags(spoken);
  const stopsAt = (below: number): boolean =>
    (addressed.get(below)?.some(({ afterColon }) => !(lenient && afterColon)) ?? false) ||
    (lenient && unknown.has(below)) ||
    outline.isIgnored(lines[below]);
  const end = !next && leadsOn(opening) ? blockEnd(lines, index, stopsAt) : index + 1;
  const block = unindent(lines.slice(index + 1, end), opening ? line.indent : Infinity).replace(/^\s*\n/, '');
  const message = opening && block ? `${opening}\n${block}` : opening || block;
  return { mention: { target: address.target, message, ...flags }, end };
}

function leadsOn(opening: string): boolean {
  return opening === '' || endsInColon(opening);
}

/** What is meant for an agent that does not exist is no part of the brief above it either. */
function opensMessage({ lines, addressed, unknown }: Outline, index: number): boolean {
  const [line, first] = [lines[index], addressed.get(index)?.[0]];
  return unknown.has(index) || (!!line && !!first && first.start === wordsStart(line));
}

/** What follows a name, without the closing half of emphasis that opened before it. */
function spokenAfter({ end, openEmphasis }: Address, line: string, until: number | undefined): string {
  const spoken = line.slice(end, until).trim();
  if (!openEmphasis) return spoken;
  const closing = [...openEmphasis].reverse().join('');
  return spoken.endsWith(closing) ? spoken.slice(0, -closing.length) : spoken.replace(`${closing} `, ' ');
}
