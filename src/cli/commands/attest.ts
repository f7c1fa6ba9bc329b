import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { HUB_UNREACHABLE, openSession } from '../../client/endpoint.js';
import { hasCode, messageOf, SynapseError } from '../../model/errors.js';
import { Home } from '../../system/home.js';
import { type Attested, describeRun, writeReport } from '../../verify/attested-report.js';
import { commandLine } from '../../verify/command-line.js';
import { reportDigest } from '../../verify/receipt.js';
import { runCommand, WORK_TIME_LIMIT_MS } from '../../verify/run-command.js';
import { duration } from '../flags.js';
import { type JsonFlag, printErr, withJson } from '../output.js';

// A hub that is stuck, or a sandbox that drops the call, must not hold the report back.
const HUB_PATIENCE_MS = 5000;

export function define(command: Command): void {
  withJson(command)
    .description('run a command, and print a report of it that `synapse verify` accepts')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments')
    .option('--claim <key>', 'put the output under this key of the data')
    .option('--time-limit <duration>', 'how long the command may take (default: 10m)', duration)
    .passThroughOptions()
    .action(attest);
}

async function attest(words: string[], flags: JsonFlag & { claim?: string; timeLimit?: number }): Promise<void> {
  const run = await runCommand(words, { timeLimit: flags.timeLimit ?? WORK_TIME_LIMIT_MS, piped: true });
  if ('failure' in run) throw new SynapseError('EXECUTION_FAILED', `\`${commandLine(words)}\` ${run.failure}.`);
  const report = describeRun(words, run, flags.claim);
  const receipt = await Promise.race([
    askForReceipt(report, run.exitCode),
    delay(HUB_PATIENCE_MS, undefined, { ref: false }),
  ]);
  // It exits by itself, because a call that the hub has not answered would keep it alive.
  process.stdout.write(`${writeReport({ ...report, receipt }, flags.json ? 2 : 1)}\n`, () =>
    process.exit(run.exitCode === 0 ? 0 : 1),
  );
}

/** Starts no hub. To have none, or to be kept from it, is ordinary, and a model would take a warning for a failure. */
async function askForReceipt(report: Attested, exitCode: number): Promise<string | undefined> {
  try {
    const { peer } = await openSession({ home: new Home() }, {});
    const digest = reportDigest(report, report.data);
    return (await peer.call('attest', { digest, command: report.command, cwd: process.cwd(), exitCode })).receipt;
  } catch (error) {
    if (!hasCode(error, HUB_UNREACHABLE, 'HUB_BLOCKED')) printErr(`The report has no receipt: ${messageOf(error)}`);
    return undefined;
  }
}
