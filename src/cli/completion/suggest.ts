import type { Command, Option } from 'commander';
import { nameKey } from '../../model/agent.js';
import { isProfilePath } from '../../model/profile.js';
import { plain, type Suggestion, valuesFor } from './values.js';

/** The command line that is being completed. */
export interface Grammar {
  programFor(first: string): Promise<Command>;
  isProfileWord(word: string): boolean;
}

interface Answer {
  /** The shell may also offer files. */
  files: boolean;
  suggestions: Suggestion[];
}

/** What can be known of a value from its definition. */
interface Slot {
  /** Its placeholder, such as `agent` for `<agent>`. */
  name: string;
  choices?: string[];
}

const PATHS = /^(file|dir|path|workflow|args|command)$/;
const NOTHING: Answer = { files: false, suggestions: [] };

/** What may stand for the last of the words that follow `synapse`. It is read from the commands' own definitions. */
export async function suggest(words: string[], { programFor, isProfileWord }: Grammar): Promise<Answer> {
  const before = words.slice(0, -1);
  const typed = words.at(-1) ?? '';
  const [first = ''] = before;
  const program = await programFor(first);
  let command = (isProfileWord(first) && program.commands[0]) || program;
  let position = 0;
  let taking: Option | undefined;
  let hasValue = false;
  let flagsOver = false;

  for (const word of before) {
    const isFlag = !flagsOver && /^-./.test(word);
    if (taking && (!hasValue || (taking.variadic && !isFlag))) hasValue = true;
    else if (isFlag) {
      flagsOver = word === '--';
      [taking, hasValue] = [optionWithValue(command, word), false];
    } else {
      const inner = command.commands.find((one) => one.name() === word);
      if (inner) command = inner;
      else if (word !== 'help') position++;
      taking = undefined;
    }
  }

  const isFlag = !flagsOver && typed.startsWith('-');
  if (taking && (!hasValue || (taking.variadic && !isFlag))) return fill(slotOf(taking), typed);
  if (isFlag) return flags(command, typed);
  if (command.commands.length > 0) return position > 0 ? NOTHING : commands(command, typed, before.length === 0);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  return argument ? fill({ name: argument.name(), choices: argument.argChoices }, typed) : NOTHING;
}

function optionWithValue(command: Command, flag: string): Option | undefined {
  return command.options.find(({ long, short, required }) => required && (flag === long || flag === short));
}

function slotOf({ flags, argChoices }: Option): Slot {
  return { name: /<(\w+)/.exec(flags)?.[1] ?? '', choices: argChoices };
}

async function flags(command: Command, typed: string): Promise<Answer> {
  const flag = typed.slice(0, Math.max(0, typed.indexOf('=')));
  const option = flag ? optionWithValue(command, flag) : undefined;
  if (option) return fill(slotOf(option), typed, `${flag}=`);
  const options = command.createHelp().visibleOptions(command);
  const all = options.map(({ long = '', description }) => ({ word: long, about: description }));
  return { files: false, suggestions: startingWith(typed, all) };
}

async function commands(command: Command, typed: string, orProfile: boolean): Promise<Answer> {
  const inner = command.createHelp().visibleCommands(command);
  const all = inner.map((one) => ({ word: one.name(), about: one.description() }));
  const { files, suggestions } = orProfile ? await fill({ name: 'profile' }, typed) : NOTHING;
  return { files, suggestions: [...startingWith(typed, all), ...suggestions] };
}

/** `flag` is what stands before the value in the same word. */
async function fill({ name, choices }: Slot, typed: string, flag = ''): Promise<Answer> {
  // A target may be a list, of which only the last part is still open.
  const head = name === 'target' && typed.includes(',') ? typed.slice(0, typed.lastIndexOf(',') + 1) : flag;
  const values = choices ? plain(choices) : await valuesFor(name);
  const all = values.map(({ word, about }) => ({ word: head + word, about }));
  return {
    files: PATHS.test(name) || (name === 'profile' && isProfilePath(typed)),
    suggestions: startingWith(typed, all),
  };
}

function startingWith(typed: string, all: Suggestion[]): Suggestion[] {
  const fitting = all.filter(({ word }) => nameKey(word).startsWith(nameKey(typed)) && !/\p{Cc}/u.test(word));
  return [...new Map(fitting.map((one) => [one.word, one])).values()];
}
