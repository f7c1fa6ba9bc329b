import { type Command, Option } from 'commander';
import { hasCode, SynapseError } from '../../model/errors.js';
import type { Verification } from '../../model/verification.js';
import { verifyReport } from '../../verify/index.js';
import { LARGEST_REPORT } from '../../verify/report.js';
import { answerStopHook } from '../../verify/stop-hook.js';
import { type CheckFlags, checksOf, withReportFlags } from '../check-flags.js';
import { connectHere } from '../connection.js';
import { messageText } from '../message-text.js';
import { type JsonFlag, print, show, table, withJson } from '../output.js';

interface VerifyFlags extends JsonFlag, CheckFlags {
  fallback?: boolean;
  hook?: boolean;
}

const ELSEWHERE = ['checkOn', 'quorum'];

export function define(command: Command): void {
  withReportFlags(withJson(command))
    .description("check an agent's report; exits 0 when it is verified")
    .argument('[file]', 'the text that holds the report, or - for standard input', '-')
    .addOption(
      new Option('--fallback', "when it does not verify, give the check's own output and exit 0").conflicts(ELSEWHERE),
    )
    .addOption(
      new Option('--hook', "be Claude Code's SubagentStop hook: send a failed report back").conflicts([
        'fallback',
        ...ELSEWHERE,
      ]),
    )
    .action((file: string, flags: VerifyFlags) => (flags.hook ? hook(file, flags) : verify(file, flags)));
}

async function verify(file: string, flags: VerifyFlags): Promise<void> {
  const text = await read(file);
  const checks = (flags.checkOn || flags.quorum !== undefined) && checksOf({ ...flags, verify: true });
  const verification = await (checks ? connectHere().call('verifyOn', { text, checks }) : verifyReport(text, flags));
  show(flags, verification, describe);
  if (verification.verdict !== 'verified' && verification.source !== 'fallback') process.exitCode = 1;
}

async function hook(file: string, flags: VerifyFlags): Promise<void> {
  print(JSON.stringify(await answerStopHook(await read(file), flags)));
}

async function read(file: string): Promise<string> {
  try {
    return await messageText([], file, LARGEST_REPORT);
  } catch (error) {
    if (!hasCode(error, 'TOO_LARGE')) throw error;
    throw new SynapseError('TOO_LARGE', `A text with a report may have at most ${LARGEST_REPORT} bytes.`);
  }
}

function describe({ verdict, layers, source, data }: Verification): string {
  const rows = layers.map(({ name, ok, message = '' }) => [`  ${name}`, ok ? 'ok' : 'failed', message]);
  const fallback = source === 'fallback' ? [`Fallback, the check's own output:\n${JSON.stringify(data, null, 2)}`] : [];
  return [verdict, table(rows), ...fallback].join('\n');
}
