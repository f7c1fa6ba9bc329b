import { basename } from 'node:path';
import type { Profile } from '../../model/profile.js';
import type { Running } from '../../system/process-table.js';

export const INTERPRETER = /^(?:node|python)[\d.]*$/i;
const SHELL = /^(?:ba|z|da|a|k|mk|c|tc|fi)?sh$/;
const OPTION_WITH_VALUE = /^(?:--rcfile|--init-file|[-+][oO])$/;

/** What a person would call the program: for a script in Node or Python, the script. */
export function nameOf(program: Running): string {
  const name = commandOf(program);
  return INTERPRETER.test(name) ? basename(operandsOf(program)[0] ?? name) : name;
}

/** A shell that runs what is typed, not a script. */
export function isShell(program: Running): boolean {
  return SHELL.test(commandOf(program)) && operandsOf(program).length === 0;
}

/** It gets each message as one command, after which `$?` holds the status. */
export function tellsStatus(program: Running, { one_line }: Profile): boolean {
  return one_line === 'eval {shell}' && !/^(?:fi|t?c)sh$/.test(commandOf(program));
}

/** A shell that only runs the command that it was given. */
export function isLauncher(program: Running): boolean {
  return SHELL.test(commandOf(program)) && program.args.includes('-c');
}

// A login shell's name starts with a dash, and a build's may go on, as in zsh-5.9 or bash-static.
function commandOf({ args }: Running): string {
  return basename(args[0] ?? '').replace(/^-|(?<=sh)-?(?:static|[\d.]+)$/g, '');
}

function operandsOf({ args }: Running): string[] {
  return args.filter((arg, at) => at > 0 && !/^[-+]/.test(arg) && !OPTION_WITH_VALUE.test(args[at - 1] ?? ''));
}
