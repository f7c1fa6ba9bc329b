// Tells a command that could not run from one that ran and failed.
import { parse } from 'node:path';
import { withoutEscapes } from '../parsing/lines.js';
import type { Run } from './run-command.js';

export interface Missing {
  /** A program, file, script, subcommand or option. */
  word: string;
  /** The agent was asked for that very thing, so to lack it is the agent's failure. */
  owed: boolean;
}

// What a shell exits with for a program that it cannot execute, or cannot find. Its words depend on the locale.
const NOT_EXECUTED = [126, 127];
const SEPARATORS = /[\s;&|()'"`‘’]+/;
// dash says "not found" of a path too, where bash says "No such file or directory".
const NOT_FOUND =
  /^\/bin\/sh: (?:line )?(?:\d+: )?(\S+): (?:(?:command )?not found|No such file or directory|Permission denied)$/;
// A file that is read or written is part of the work, and bash words its absence as it does a program's.
const REDIRECTION = /[<>]\s*[^\s;&|()]+/g;
const PROJECT_FILE = /^[^/].*\/|^[^/]*\.[a-z]+$/;
const NAME = `['"\`]?([^\\s'"\`]+?)['"\`]?(?:[.,]?\\s.*|\\.)?$`;
/** How tools refuse a subcommand, script, target, module or option that they do not have. */
const REFUSALS = [
  `(?:unknown|unrecognized|no such|bad) (?:command|subcommand|option|flag|arguments?):? ${NAME}`,
  `(?:missing script:|script not found|no module named|couldn't find a script named) ${NAME}`,
  `\\*\\*\\* no rule to make target ${NAME}`,
  `command "(\\S+)" not found`,
  `'(\\S+)' is not a \\w+ command`,
  `(\\S+): unknown command$`,
].map((words) => new RegExp(`^(?:npm err\\S+ | ?ERR_PNPM\\w+\\s+|error |go |(?:\\S+: ){1,2})?${words}`, 'i'));
const LONGEST_LINE = 500;

/** What the person's command names and did not find. `asked` is the message that the agent was given. */
export function whatIsMissing(command: string, run: Run, asked = ''): Missing | undefined {
  const program = (word: string): Missing => ({
    word,
    owed: PROJECT_FILE.test(word) && mentions(asked, parse(word).name),
  });
  if ('failure' in run) return run.unstarted === undefined ? undefined : program(run.unstarted);
  const words = command.replace(REDIRECTION, ' ').split(SEPARATORS).filter(Boolean);
  const lines = withoutEscapes(`${run.stdout}\n${run.stderr}`)
    .split(/\r?\n/)
    .filter((line) => line !== '' && line.length < LONGEST_LINE);
  const named = (patterns: RegExp[]): string | undefined =>
    lines.flatMap((line) => patterns.map((one) => one.exec(line)?.[1] ?? '')).find((word) => words.includes(word));

  // The shell's line opens with whoever complains, which may be a script that did run.
  const complaint = NOT_EXECUTED.includes(run.exitCode) ? (lines.at(-1) ?? '').split(/:\s/).slice(1) : [];
  const unexecuted =
    complaint.map((field) => /[‘'](.*)[’']$/.exec(field)?.[1] ?? field).find((field) => words.includes(field)) ??
    // `missing | tail` and `! missing` exit 0. Only `||` provides for a program that is not there.
    (command.includes('||') ? undefined : named([NOT_FOUND]));
  if (unexecuted !== undefined) return program(unexecuted);
  const refused = run.exitCode === 0 ? undefined : named(REFUSALS);
  return refused === undefined ? undefined : { word: refused, owed: mentions(asked, refused) };
}

export function describeMissing(command: string, run: Run, { word }: Missing): string {
  if ('failure' in run) return `\`${command}\` ${run.failure}.`;
  return `\`${command}\` cannot run: "${word}" is unknown or not executable there.`;
}

function mentions(asked: string, word: string): boolean {
  return asked.replaceAll('テスト', 'test').toLowerCase().includes(word.toLowerCase());
}
