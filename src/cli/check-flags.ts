import type { Command } from 'commander';
import { SynapseError } from '../model/errors.js';
import { splitTargets } from '../model/targets.js';
import type { TaskChecks } from '../model/verification.js';
import { collect, duration, wholeNumber } from './flags.js';

export type CheckFlags = TaskChecks;

const nodeNames = (text: string, earlier: string[] = []): string[] => [...earlier, ...splitTargets(text)];

/** The flags that say how a report is checked. */
export function withReportFlags(command: Command): Command {
  return command
    .option('--check <command>', 'run this, and compare its output with what the report claims')
    .option('--allow <pattern>', "run the report's own command if it matches; * is one word (repeatable)", collect)
    .option('--claim <key>', 'compare only what stands under this key of the data')
    .option('--time-limit <duration>', 'how long one command may take', duration)
    .option('--check-on <nodes>', 'run the checks on these nodes, and count their signed verdicts', nodeNames)
    .option('--quorum <count>', 'how many of them must pass it (default: more than half)', wholeNumber);
}

export function withCheckFlags(command: Command): Command {
  return withReportFlags(command.option('--verify', 'ask for a report, and verify the answer'))
    .option('--require <command>', "this must exit 0 in the agent's folder (repeatable)", collect)
    .option('--retries <count>', 'how often a failed check goes back to the agent (default: 1)', wholeNumber);
}

export function checksOf(flags: CheckFlags): TaskChecks | undefined {
  const { verify, check, allow, claim, require, retries, timeLimit, checkOn, quorum } = flags;
  const how = { retries, timeLimit, checkOn, quorum };
  // An empty --check, as from an unset variable, must be refused and not passed over.
  const report = [verify, check, allow, claim].some((flag) => flag !== undefined);
  if (report || require) return { verify: report, check, allow, claim, require, ...how };
  if (Object.values(how).some((flag) => flag !== undefined))
    throw new SynapseError(
      'INVALID_INPUT',
      '--retries, --time-limit, --check-on and --quorum need --verify or --require.',
    );
  return undefined;
}
