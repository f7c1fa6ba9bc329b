import { ProcessTable, type Running } from '../system/process-table.js';

/** Who gets the terminal's input: the program, a job that it started, or something else. */
export function inFrontOf(program: Running): 'itself' | 'its job' | 'another' {
  if (program.foreground === program.group) return 'itself';
  const front = new ProcessTable().lineage(program.foreground);
  // A job's first process may have ended while the rest runs on.
  return front.length === 0 || front.some(({ pid }) => pid === program.pid) ? 'its job' : 'another';
}
