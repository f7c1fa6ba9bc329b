import type { Command } from 'commander';
import type { Finding } from '../../doctor/finding.js';
import { SynapseError } from '../../model/errors.js';
import { LONGEST_TIMER_MS } from '../../parsing/duration.js';
import { Home } from '../../system/home.js';
import { duration } from '../flags.js';
import { type JsonFlag, printErr, show, withJson } from '../output.js';

const PROBE_MS = 120_000;

interface DoctorFlags extends JsonFlag {
  probe?: string;
  timeout?: number;
}

export function define(command: Command): void {
  withJson(command)
    .description('check the installation, the hub and the coding CLIs; exit 1 if there is a problem')
    .argument('[args...]', "with --probe: the program's own arguments, after --")
    .option('--probe <profile>', 'instead, run one real turn in this folder and report which signals work')
    .option('--timeout <duration>', "how long the probe's turn may take (default: 2m)", duration)
    .action(async (args: string[], flags: DoctorFlags) => {
      const findings = await examine(args, flags);
      const ok = findings.every(({ status }) => status !== 'problem');
      show(flags, { ok, findings }, () => describe(findings));
      if (!ok) process.exitCode = 1;
    });
}

async function examine(args: string[], { probe, timeout }: DoctorFlags): Promise<Finding[]> {
  if (probe !== undefined) {
    const { runProbe } = await import('../run-probe.js');
    if (process.stderr.isTTY) printErr(`Giving ${probe} one short turn…`);
    return runProbe(probe, args, Math.min(timeout ?? PROBE_MS, LONGEST_TIMER_MS));
  }
  if (args.length > 0 || timeout !== undefined)
    throw new SynapseError('INVALID_INPUT', 'Arguments and --timeout go with --probe <profile>.');
  return (await import('../../doctor/index.js')).checkAll(new Home());
}

function describe(findings: Finding[]): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const lines = findings.map(({ status, check, detail, advice }) => {
    const head = `${status.padEnd(7)}  ${check.padEnd(width)}  `;
    const text = advice ? `${detail}\n→ ${advice}` : detail;
    return head + text.replace(/\n(?=.)/g, `\n${' '.repeat(head.length)}`);
  });
  return lines.join('\n');
}
