import { nameKey } from '../../model/agent.js';
import { nearNames } from '../../model/near-names.js';
import { NAME_SHAPE } from './addresses.js';
import { opensWithFlag, readModelsFlags } from './flags.js';
import { type MarkdownLine, matchAt, wordsStart } from './markdown.js';

const OPENING_NAME = /[*_]{0,3}[@＠]((?:any:)?[^\s:：,，、､@＠*]{1,256})\*{0,3}(?:[\s:：,，、､]\*{0,3}|$)/iy;
/** Comparing names is slow, and a text with more unknown ones than this is a listing. */
const MOST_COMPARED = 100;
/** Annotations, doc tags and CSS rules, which may well be near an agent's name, as `@code` is near `codex`. */
const CODE_WORDS = new Set(
  `after api author before bean brief class code component data dataclass default deprecated example file import include
   inject interface link media mock module note override package param private property public return returns see
   service since test throws todo type version`.split(/\s+/),
);

/**
 * Builds the reader of a line that opens with no known name. It gives the name that the line does open with, if that
 * has a flag or is near one of `likely`. `self` holds name keys.
 */
export function unknownNameReader(
  self: readonly string[],
  likely: readonly string[],
  byModel: boolean,
): (line: MarkdownLine) => string | undefined {
  const others = likely.filter((name) => !self.includes(nameKey(name)));
  const compared = new Map<string, boolean>();

  function isSlip(key: string): boolean {
    if (!NAME_SHAPE.test(key) || key.includes('.') || CODE_WORDS.has(key)) return false;
    if (!compared.has(key) && compared.size < MOST_COMPARED) compared.set(key, nearNames(key, others).length > 0);
    return compared.get(key) ?? false;
  }

  return (line) => {
    const start = byModel ? wordsStart(line) : line.start;
    const [whole, written] = matchAt(OPENING_NAME, line.text, start) ?? [];
    if (!whole || !written) return undefined;
    const name = whole.startsWith('_') ? written.replace(/_{1,3}$/, '') : written;
    if (self.includes(nameKey(name))) return undefined;
    const after = line.text.slice(start + whole.length);
    const flagged = opensWithFlag(after) || (byModel && readModelsFlags(after).response);
    return flagged || isSlip(nameKey(name)) ? name : undefined;
  };
}
