import type { Command } from 'commander';
import { hasCode, SynapseError } from '../../core/errors.js';
import type { ReportChecks, Verification } from '../../core/verification.js';
import { verifyReport } from '../../verify/index.js';
import { LARGEST_REPORT } from '../../verify/report.js';
import { withReportFlags } from '../check-flags.js';
import { messageText } from '../message-text.js';
import { type JsonFlag, show, table, withJson } from '../output.js';

interface VerifyFlags extends JsonFlag, ReportChecks {
  fallback?: boolean;
}

export function define(command: Command): void {
  withReportFlags(withJson(command))
    .description("check an agent's report; exits 0 when it is verified")
    .argument('[file]', 'the text that holds the report, or - for standard input', '-')
    .option('--fallback', "when it does not verify, give the check's own output and exit 0")
    .action(verify);
}

async function verify(file: string, flags: VerifyFlags): Promise<void> {
  const verification = await verifyReport(await read(file), flags);
  show(flags, verification, describe);
  if (verification.verdict !== 'verified' && verification.source !== 'fallback') process.exitCode = 1;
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
