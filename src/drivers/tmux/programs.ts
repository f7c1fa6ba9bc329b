import { ProcessTable, type Running } from '../../system/process-table.js';
import { CODING_CLIS } from '../catalog.js';
import { INTERPRETER, isLauncher, isShell, nameOf } from './program-names.js';

/** The shipped profile that clearly fits. */
export function profileFor(program: Running): string | undefined {
  const name = nameOf(program);
  if (CODING_CLIS.has(name)) return name;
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
  const front = job.find((one) => CODING_CLIS.has(nameOf(one))) ?? job.find((one) => !isLauncher(one)) ?? job[0];
  const adoptsOwnPane = job.some(({ pid }) => pid === process.pid);
  if (!front || !(wantsShell || adoptsOwnPane)) return front;
  return table.lineage(front.pid).find((one) => one.foreground === foreground && isShell(one)) ?? front;
}
