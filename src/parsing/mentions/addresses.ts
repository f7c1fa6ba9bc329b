import { nameKey } from '../../model/agent.js';
import { hideInlineCode, type MarkdownLine, matchAt, wordsStart } from './markdown.js';

/** An `@name` in a line. */
export interface Address {
  target: string;
  /** Where it begins, with any emphasis before it. */
  start: number;
  /** Where its flags and message begin. */
  end: number;
  /** The emphasis that opens before it and closes only in the message: `**@codex run it**`. */
  openEmphasis: string;
  /** It stands where a mention may stand. */
  opensSentence: boolean;
  /** A colon or `、` stands before it, and not a sentence's end. */
  afterColon: boolean;
  /** A space, colon or comma follows, which is not so in `ask @codex.` or `@codex's`. */
  separated: boolean;
}

const AT_SIGN = /([*_]{0,3})[@＠]/g;
/** The limit is far above any name. It keeps one endless word from being normalised and looked up. */
const WORD = /([^\s:：,，、､@＠]{1,256})([\s:：,，、､]|$)/y;
export const NAME_SHAPE = /^[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N}_.-]*[\p{L}\p{M}\p{N}_])?$/u;
const EMPHASIS_AT_ENDS = /^[*_]{1,3}|[*_]{1,3}$/g;
const PUNCTUATION_AT_END = /(?:['’]s)?\p{P}{0,4}$/u;
const CLOSING_EMPHASIS = /[*_]{1,3}/y;

/** An e-mail address, a URL, a path or an escaped sign. */
const INSIDE_WORD = /(?<=[\p{Script=Latin}\d/\\@=+%])/uy;
// A straight quote closes a sentence only before a space; in `Say:"@codex hi"` it opens one.
const AFTER_SENTENCE = /(?<=[.!?…。｡．！？:：、､](?:[*_)）」』】”’]{0,4}\s*|[*_)"']{1,4}\s+))/y;
const AFTER_COLON = /(?<=[:：、､][*_)）」』】”’"']{0,4}\s*)/y;
const AFTER_ABBREVIATION = /(?<=\b(?:e\.g|i\.e|cf|vs)\.\s*)/iy;

/** Builds the reader of one line's addresses. Without `known`, every name-shaped word is a target. */
export function addressReader(
  self: Iterable<string>,
  known: Iterable<string> | undefined,
): (line: MarkdownLine) => Address[] {
  const ownKeys = new Set(Array.from(self, nameKey));
  const spellings = known && new Map(Array.from(known, (name) => [nameKey(name), name]));
  // `any:design` is one name in two words.
  let mostWords = 1;
  for (const key of spellings?.keys() ?? []) mostWords = Math.max(mostWords, key.split(/[\s:,、]/).length);

  const lookUp = (word: string): string | undefined =>
    spellings ? spellings.get(nameKey(word)) : NAME_SHAPE.exec(word)?.[0];

  /** The longest name that starts at `from`. */
  function readName(
    text: string,
    from: number,
    emphasis: string,
  ): Omit<Address, 'start' | 'opensSentence' | 'afterColon'> | undefined {
    let found: ReturnType<typeof readName>;
    for (let words = 0, end = from; words < mostWords; words++) {
      const [whole, word] = matchAt(WORD, text, end) ?? [];
      if (!whole || !word) break;
      const written = text.slice(from, end + word.length);
      const bare = written.replace(EMPHASIS_AT_ENDS, '');
      end += whole.length;
      // An underscore at a name's end is part of it, unless one opened before the name.
      const exact = emphasis ? (lookUp(bare) ?? lookUp(written)) : (lookUp(written) ?? lookUp(bare));
      const target = exact ?? lookUp(bare.replace(PUNCTUATION_AT_END, ''));
      if (target === undefined) continue;
      const unclosed = bare === written ? emphasis : '';
      const afterSeparator = unclosed && /\S$/.test(whole) ? matchAt(CLOSING_EMPHASIS, text, end)?.[0] : undefined;
      found = {
        target,
        end: end + (afterSeparator?.length ?? 0),
        openEmphasis: afterSeparator ? '' : unclosed,
        separated: exact !== undefined,
      };
    }
    return found;
  }

  return (line) => {
    const text = hideInlineCode(line.text);
    const opening = wordsStart(line);
    const addresses: Address[] = [];
    for (const { 0: sign, 1: emphasis = '', index: start } of text.matchAll(AT_SIGN)) {
      if (matchAt(INSIDE_WORD, text, start)) continue;
      const name = readName(text, start + sign.length, emphasis);
      if (!name || ownKeys.has(nameKey(name.target))) continue;
      const opensSentence =
        start === line.start || (!!matchAt(AFTER_SENTENCE, text, start) && !matchAt(AFTER_ABBREVIATION, text, start));
      const afterColon = start !== opening && !!matchAt(AFTER_COLON, text, start);
      addresses.push({ start, opensSentence, afterColon, ...name });
    }
    return addresses;
  };
}
