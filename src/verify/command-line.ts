import { SynapseError } from '../model/errors.js';
import { shellQuote } from '../system/shell-quote.js';
import { brief } from './exact-json.js';

interface Word {
  text: string;
  /** No quote or backslash was in it. */
  bare: boolean;
}

// Keeps the patterns below away from a report's COMMAND of any length.
const LONGEST_COMMAND = 100_000;
const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+|(\S)/gs;
const QUOTING = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;
const OPERATOR = /^(?:[|&;]{1,2}|\d?[<>]{1,2}(?:&\d)?)$/;
// No shell reads these here, but the allowed program may hand its argument to one. Some programs take +x as a flag.
const PLAIN_VALUE = /^[^-+\s;&|<>()$`\p{Cc}][^;&|<>()$`\p{Cc}]*$/u;

/** Splits by a shell's rules for quotes, and expands nothing. Undefined when that cannot be done. */
function split(command: string): Word[] | undefined {
  if (command.length > LONGEST_COMMAND) return undefined;
  const words: Word[] = [];
  for (const [written, stray] of command.matchAll(WORD)) {
    if (stray) return undefined;
    const text = written.replace(
      QUOTING,
      (_, escaped, single, double) => escaped ?? single ?? double.replace(/\\([\\"$`])/g, '$1'),
    );
    words.push({ text, bare: text === written });
  }
  return words;
}

function personsWords(option: string, command: string): Word[] {
  const refuse = (problem: string): SynapseError =>
    new SynapseError('INVALID_INPUT', `${option} ${brief(command)} ${problem}`);
  const words = split(command);
  if (!words) throw refuse(`has an unclosed quote or a final backslash, or more than ${LONGEST_COMMAND} characters.`);
  if (!words[0]?.text) throw refuse('names no program.');
  const operator = words.find(({ text, bare }) => bare && OPERATOR.test(text));
  if (operator) throw refuse(`runs with no shell, so "${operator.text}" cannot work. Write it as sh -c '…'.`);
  return words;
}

/** The argument list of the person's own check. */
export function checkArguments(check: string): string[] {
  return personsWords('--check', check).map(({ text }) => text);
}

/** Returns what gives a command's argument list if one of the patterns allows it. */
export function allowList(patterns: string[]): (command: string) => string[] | undefined {
  const isWild = ({ text, bare }: Word): boolean => bare && text === '*';
  const allowed = patterns.map((pattern) => {
    const words = personsWords('--allow', pattern);
    if (isWild(words[0] as Word))
      throw new SynapseError('INVALID_INPUT', `--allow ${brief(pattern)} would run any program. Name the program.`);
    return words;
  });
  return (command) => {
    const given = split(command)?.map(({ text }) => text);
    const fits = (word: Word, index: number): boolean =>
      isWild(word) ? PLAIN_VALUE.test(given?.[index] ?? '') : word.text === given?.[index];
    return allowed.some((words) => words.length === given?.length && words.every(fits)) ? given : undefined;
  };
}

/** One line that a shell reads back as these arguments. */
export function commandLine(words: string[]): string {
  const quote = (word: string): string => {
    if (/^[\p{L}\d_@%+=:,./-]+$/u.test(word)) return word;
    if (!/\p{Cc}/u.test(word)) return shellQuote(word);
    return `$'${JSON.stringify(word).slice(1, -1).replaceAll("'", "\\'")}'`;
  };
  return words.map(quote).join(' ');
}
