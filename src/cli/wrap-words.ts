// Which words after `synapse <profile>` are Synapse's, and which the program's.
import type { Option } from 'commander';
import type { CodingCliFacts } from '../drivers/agent-kind.js';

export interface WrapWords {
  own: string[];
  programs: string[];
  /** They ask a coding CLI for something else than a conversation in this terminal. */
  unwrapped: boolean;
}

export const HELP_FLAGS = ['--help', '-h'];

/** `cli` is given for a coding CLI. */
export function splitWords(words: string[], options: readonly Option[], cli: CodingCliFacts | undefined): WrapWords {
  const [left, own, programs]: [string[], string[], string[]] = [[...words], [], []];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    if (word === '--') {
      // After a flag of the program's, the dashes are the program's too.
      const kept = programs.some(isFlag) ? [word] : [];
      return { own, programs: [...programs, ...kept, ...left], unwrapped: false };
    }
    if (cli && leavesConversation(word, programs, cli))
      return { own, programs: [...programs, word, ...left], unwrapped: true };
    const option = options.find(({ long }) => long === nameOf(word));
    if (option || HELP_FLAGS.includes(word)) own.push(word);
    else programs.push(word);
    if (!option?.required || word.includes('=')) continue;
    own.push(...left.splice(0, 1));
    while (option.variadic && left[0] !== undefined && !isFlag(left[0])) own.push(...left.splice(0, 1));
  }
  return { own, programs, unwrapped: false };
}

function leavesConversation(word: string, before: string[], { unwrapped = [] }: CodingCliFacts): boolean {
  if (isFlag(word)) return [...HELP_FLAGS, '--version', ...unwrapped].includes(nameOf(word));
  // Which of its flags take a value is not known, so the word behind any is taken for one.
  const isValue = (at: number): boolean => /^-[^=]+$/.test(before[at - 1] ?? '');
  return unwrapped.includes(word) && !isValue(before.length) && before.every((one, at) => isFlag(one) || isValue(at));
}

const isFlag = (word: string): boolean => /^-./.test(word);
const nameOf = (flag: string): string => flag.split('=', 1).join();
