import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { hasCode, messageOf, SynapseError } from '../model/errors.js';

/** Runs a program with no shell, and returns what it printed. A failure carries the program's own words. */
export async function runTool(program: string, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args)).stdout.replace(/\n$/, '');
  } catch (cause) {
    if (hasCode(cause, 'ENOENT'))
      throw new SynapseError('MISSING_PROGRAM', `"${program}" was not found. Install it.`, { cause });
    const said = (cause as { stderr?: string }).stderr?.trim() || messageOf(cause);
    throw new SynapseError('EXECUTION_FAILED', `${program} failed: ${said}`, { cause });
  }
}

/** For a command whose failure is an answer. A missing program still throws. */
export function unlessItFails(command: Promise<string>): Promise<string | null> {
  return command.catch((error) => (hasCode(error, 'EXECUTION_FAILED') ? null : Promise.reject(error)));
}
