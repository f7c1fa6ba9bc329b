import { basename } from 'node:path';
import type { Profile } from '../../model/profile.js';
import { ProcessTable, type Running } from '../../system/process-table.js';

const SHELL = /^(?:ba|z|da|a|k|mk|c|tc|fi)?sh$/;
const CODING_CLI = /^(?:claude|codex|gemini|opencode)$/;
const INTERPRETER = /^(?:node|python)[\d.]*$/i;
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

/** The shipped profile that clearly fits. */
export function profileFor(program: Running): string | undefined {
  const name = nameOf(program);
  if (CODING_CLI.test(name)) return name;
  // The shell profile's quoting is not that of every shell.
  if (isShell(program)) return name === 'bash' || name === 'zsh' ? 'shell' : undefined;
  return INTERPRETER.test(name) && program.args.length === 1 ? name.toLowerCase().replace(/[\d.]+$/, '') : undefined;
}

/** The program that gets the pane's input. With `wantsShell`, the shell that is running it. */
export function programIn(panePid: number, wantsShell: boolean): Running | undefined {
  const table = new ProcessTable();
  const foreground = table.get(panePid)?.foreground;
  const job = table
    .all()
    .filter(({ group }) => group === foreground)
    .map((one) => ({ one, depth: table.lineage(one.pid).length }))
    .sort((a, b) => a.depth - b.depth)
    .map(({ one }) => one);
  // A launcher, such as `sh -c` or npx, may outlive the program and start a shell in its place.
  const front =
    job.find((one) => CODING_CLI.test(nameOf(one))) ??
    job.find((one) => !(SHELL.test(commandOf(one)) && one.args.includes('-c'))) ??
    job[0];
  const adoptsOwnPane = job.some(({ pid }) => pid === process.pid);
  if (!front || !(wantsShell || adoptsOwnPane)) return front;
  return table.lineage(front.pid).find((one) => one.foreground === foreground && isShell(one)) ?? front;
}

// A login shell's name starts with a dash, and a build's may go on, as in zsh-5.9 or bash-static.
function commandOf({ args }: Running): string {
  return basename(args[0] ?? '').replace(/^-|(?<=sh)-?(?:static|[\d.]+)$/g, '');
}

function operandsOf({ args }: Running): string[] {
  return args.filter((arg, at) => at > 0 && !/^[-+]/.test(arg) && !OPTION_WITH_VALUE.test(args[at - 1] ?? ''));
}
