// Layer 3: does something that the agent did not write bear the report out?
import type { Verification } from '../model/verification.js';
import { commandLine } from './command-line.js';
import { describeDifference, firstContradiction, firstDifference } from './compare.js';
import { brief, type Json } from './exact-json.js';
import type { ReceiptState } from './receipt.js';
import { outputOf, type Run } from './run-command.js';

export interface ExternalVerdict {
  verdict: Verification['verdict'];
  message: string;
  /** The report is in order and claims success, and there was no way to check it. */
  uncheckable?: boolean;
}

export function compareWithRun(claim: Json, key: string | undefined, words: string[], run: Run): ExternalVerdict {
  const command = `\`${commandLine(words)}\``;
  if ('failure' in run) return { verdict: 'unverified', message: `${command} ${run.failure}.` };
  const { value, isJson, exitCode } = outputOf(run);
  const exit = exitCode === 0 ? '' : ` It exited with ${exitCode}.`;
  const difference = firstDifference(claim, value);
  if (!difference) return { verdict: 'verified', message: `Every claim equals the output of ${command}.${exit}` };

  // Text, or what a failing command prints, refutes only the claims that it speaks of.
  const complete = isJson && exitCode === 0;
  const refuted = complete ? difference : firstContradiction(claim, value);
  if (refuted && (complete || refuted.path.length > 0))
    return { verdict: 'hallucination', message: describeDifference(refuted, key, `the output of ${command}`) + exit };
  const message =
    exitCode === 0
      ? `The output of ${command} is not JSON, so only "stdout" and "exitCode" can be claimed of it.`
      : `${command} exited with ${exitCode}, and its output does not settle the claims: ${brief((run.stderr || run.stdout).trim())}`;
  return { verdict: 'unverified', message };
}

/** A receipt shows only that a command printed this, and `echo` prints anything. */
export function byOwnCommand(command: string): ExternalVerdict {
  const message = `The agent chose the command ${brief(command)}, so its receipt proves nothing of the work. Name one with --check or --allow.`;
  return { verdict: 'unverified', message, uncheckable: true };
}

export const BY_RECEIPT: Record<Exclude<ReceiptState, 'genuine'> | 'stale', ExternalVerdict> = {
  forged: { verdict: 'hallucination', message: 'The RECEIPT does not fit this report, which was edited or invented.' },
  foreign: { verdict: 'unverified', message: 'The RECEIPT was not signed with the key of this SYNAPSE_HOME.' },
  stale: { verdict: 'unverified', message: 'The RECEIPT is for a run from before this task, or by another agent.' },
};
