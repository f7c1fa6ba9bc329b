import type { ReportChecks } from '../model/verification.js';
import { synapseCommand } from '../system/home.js';
import { checkArguments, commandLine } from './command-line.js';

/** Tells a model how to make a report that passes these checks. It cannot work out a checksum by itself. */
export function reportInstructions({ check, allow = [], claim }: ReportChecks): string {
  const attest = commandLine(['synapse', 'attest', ...(claim === undefined ? [] : ['--claim', claim]), '--']);
  const patterns = allow.map((pattern) => `\`${pattern}\``).join(' or ');
  const which = allow.length > 0 ? `${patterns}, where * is one word` : 'the one that shows your result';
  const run =
    check === undefined
      ? `Run \`${attest} <command>\` in your shell. The command is ${which}.`
      : `Run \`${attest} ${commandLine(checkArguments(check))}\` in your shell.`;
  // Codex runs commands in a login shell, which may reset the PATH.
  const fullName = commandLine(synapseCommand());
  return `End your answer with exactly one report. ${run} Copy all that it prints, unchanged, into a code fence. If \`synapse\` is not found, write \`${fullName}\` for it.`;
}
