// A model's answer often opens with the name of an error. These rules tell a report of one from talk about one.

/** `git: `, `/bin/sh: `, `bash: line 1: foo: `. A label that a writer puts before a remark is no program. */
const PROGRAM = /^(?!(?:note|fix|fixed|summary|cause|answer|result|example|todo|bug|issue|re):)[a-z./][\w./+-]*: */;
const PROGRAM_DETAIL = /^(?:line \d+|[^\s:]+): */;
const MOST_PREFIXES = 4;

const FIRST_CLAUSE = /^.*?(?=[:：。]|[.;!?](?:\s|$)|$)/s;

const EXPLAINING_WORDS = [
  'is|are|was|were|can|could|may|might|should|would|will|does|has been|have been',
  'means?|happens?|occurs?|indicates?|refers?|comes?|appears?|arises?|looks?|seems?|works?|depends?|applies',
  'usually|often|typically|generally|now|no longer',
  'set|fixed|resolved|added|raised|increased|changed|updated|removed|handled|implemented|explained',
  // These make the error a topic ("timeout settings"), unless they name what it befell ("waiting for tests").
  '(?<!(?:the|for|in|ing) )(?:errors|handling|logic|support|settings?|values?|options?|tests?|checks?|docs)',
];
// After a space only, so that `tests/a.ts` and `settings.json` stay what they are: places.
const EXPLAINS = new RegExp(`(?<=\\s)(?:${EXPLAINING_WORDS.join('|')})(?![\\w/-]|\\.\\w)|とは|について|の|は|を`, 'gi');

const REPORTING_WORDS = [
  'exceeded|reached|expired|elapsed|occurred|detected|failed|failure|error|unexpected|because',
  'after|at|by|during|for|from|in|near|of|on|to|when|while|with',
  '[a-z]+ing',
];
const REPORT_GOES_ON = new RegExp(
  `^(?:\\s*(?:$|[.,:;!(\\[—–。：]|- )|\\s+(?:[\\d'"\`/]|(?:${REPORTING_WORDS.join('|')})\\b))`,
  'i',
);

/** The places where an error may start: the line's own start, and after each `program:`. */
export function openings(line: string): string[] {
  const found = [line];
  let rest = line;
  for (let prefix = PROGRAM.exec(rest); prefix && found.length <= MOST_PREFIXES; prefix = PROGRAM_DETAIL.exec(rest)) {
    rest = rest.slice(prefix[0].length);
    found.push(rest);
  }
  return found;
}

/** The same in a program's output, where the details between its name and the error are free text. */
export function reportStarts(line: string): string[] {
  if (!PROGRAM.test(line)) return [line];
  return [
    line,
    ...[...line.matchAll(/: +(?:\(\d+\) )?/g)].map(({ 0: colon, index }) => line.slice(index + colon.length)),
  ];
}

/** Whether the first clause goes on to explain the words that it opens with: "Out of memory errors happen when…". */
export function explainsOpening(text: string, opensWithError: (text: string) => boolean): boolean {
  const clause = FIRST_CLAUSE.exec(text)?.[0] ?? text;
  const lastWord = [...clause.matchAll(EXPLAINS)].at(-1);
  // The word may be part of the error itself, as in "Network is unreachable". Then the error is not whole without it.
  return lastWord !== undefined && opensWithError(clause.slice(0, lastWord.index));
}

/**
 * Whether a text opens with a built-in pattern and goes on as a report does. The built-in phrases are everyday words,
 * so "Timeout after 30 s" counts and "Timeout budgets differ" does not.
 */
export function opensAsReport(text: string, pattern: RegExp): boolean {
  const match = pattern.exec(text);
  if (match?.index !== 0) return false;
  return /\W$/.test(match[0]) || REPORT_GOES_ON.test(text.slice(match[0].length));
}
