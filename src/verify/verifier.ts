import { SynapseError } from '../model/errors.js';
import type { ReportChecks, Verification, VerificationLayer } from '../model/verification.js';
import type { Home } from '../system/home.js';
import { allowList, checkArguments, commandLine } from './command-line.js';
import { claimsSomething } from './compare.js';
import { brief, type Json, toPlain } from './exact-json.js';
import { BY_RECEIPT, byOwnCommand, compareWithRun, type ExternalVerdict } from './external.js';
import { checkChecksum, checkEvidence, claimOf, readData } from './integrity.js';
import { describeMissing, whatIsMissing } from './missing.js';
import { examineReceipt, reportDigest } from './receipt.js';
import { type EvidenceReport, ReportFault, readReport } from './report.js';
import { CHECK_TIME_LIMIT_MS, outputOf, type Run, type RunOptions, runCommand } from './run-command.js';

export interface VerifyContext extends Pick<RunOptions, 'cwd' | 'env' | 'signal'> {
  home: Home;
  fallback?: boolean;
  /** The message that the agent was given. */
  asked?: string;
  /** Whether a genuine receipt is for the work in question. */
  isFresh?(receipt: string): Promise<boolean>;
}

export interface Examined {
  verification: Verification;
  /** The report is in order and claims success, and there was no way to check it. */
  uncheckable: boolean;
  /** Says why the person's command cannot run, which no other report would mend. */
  obstacle(): Promise<string | undefined>;
}

/** Takes a report through the three layers. The constructor throws for checks that cannot work. */
export class Verifier {
  readonly #check: string[] | undefined;
  readonly #allowed: ReturnType<typeof allowList> | undefined;
  readonly #key: string | undefined;
  readonly #timeLimit: number;

  constructor({ check, allow = [], claim, timeLimit = CHECK_TIME_LIMIT_MS }: ReportChecks) {
    if (!(timeLimit > 0)) throw new SynapseError('INVALID_INPUT', 'The time limit must be more than 0.');
    this.#check = check === undefined ? undefined : checkArguments(check);
    this.#allowed = allow.length > 0 ? allowList(allow) : undefined;
    this.#key = claim;
    this.#timeLimit = timeLimit;
  }

  async examine(text: string, around: VerifyContext): Promise<Examined> {
    const { report, data, layers } = this.#read(text);
    const words = this.#check ?? (report && this.#allowed?.(report.command));
    let running: Promise<Run> | undefined;
    const run = (): Promise<Run> => (running ??= runCommand(words ?? [], { ...around, timeLimit: this.#timeLimit }));

    const obstacle = async (): Promise<string | undefined> => {
      if (!words) return undefined;
      // Of an allowed command, only the program is surely the person's choice.
      const missing = whatIsMissing((this.#check ?? words.slice(0, 1)).join(' '), await run(), around.asked);
      return missing && !missing.owed ? describeMissing(commandLine(words), await run(), missing) : undefined;
    };

    let verdict: Verification['verdict'] = 'invalid';
    let uncheckable = false;
    if (report && layers.every(({ ok }) => ok)) {
      const finding = await this.#lookOutside(report, data, around, words && { words, run, obstacle });
      verdict = finding.verdict;
      layers.push({ name: 'external', ok: verdict === 'verified', message: finding.message });
      uncheckable =
        finding.uncheckable ?? (!this.#check && !this.#allowed && !report.receipt && !admitsFailure(report.status));
    }

    const own = around.fallback && verdict !== 'verified' && words ? await run() : undefined;
    const fallsBack = own && 'exitCode' in own && own.exitCode === 0;
    const verification: Verification = {
      verdict,
      status: report?.status ?? null,
      data: toPlain(fallsBack ? outputOf(own).value : data),
      source: fallsBack ? 'fallback' : 'agent',
      layers,
    };
    return { verification, uncheckable, obstacle };
  }

  /** The first two layers, as far as the report gets. */
  #read(text: string): { report?: EvidenceReport; data: Json; layers: VerificationLayer[] } {
    const layers: VerificationLayer[] = [];
    let report: EvidenceReport | undefined;
    let data: Json = null;
    try {
      report = readReport(text);
      layers.push({ name: 'format', ok: true });
      data = readData(report);
      checkChecksum(report);
      checkEvidence(report, data, this.#key);
      layers.push({ name: 'integrity', ok: true });
    } catch (error) {
      if (!(error instanceof ReportFault)) throw error;
      layers.push({ name: report ? 'integrity' : 'format', ok: false, message: error.message });
    }
    return { report, data, layers };
  }

  async #lookOutside(
    report: EvidenceReport,
    data: Json,
    { home, isFresh }: VerifyContext,
    command: { words: string[]; run(): Promise<Run>; obstacle: Examined['obstacle'] } | undefined,
  ): Promise<ExternalVerdict> {
    const unverified = (message: string): ExternalVerdict => ({ verdict: 'unverified', message });
    const { status, receipt } = report;
    if (admitsFailure(status))
      return { verdict: status === 'FAIL' ? 'unverified' : 'hallucination', message: `The report says ${status}.` };
    const claim = claimOf(data, this.#key);
    if (claim === undefined || claim === null || !claimsSomething(claim))
      return unverified(`DATA claims nothing${this.#key === undefined ? '' : ` under the key ${brief(this.#key)}`}.`);

    const signed = receipt && examineReceipt(home, receipt, reportDigest(report, data));
    // A receipt says that some command once printed this. The person's command has the last word.
    const compared = command && compareWithRun(claim, this.#key, command.words, await command.run());
    const obstacle = await command?.obstacle();
    if (obstacle && compared?.verdict !== 'verified') return unverified(obstacle);
    if (signed === 'forged' && compared?.verdict !== 'hallucination') return BY_RECEIPT.forged;
    if (compared) return compared;
    if (this.#allowed) return unverified(`COMMAND ${brief(report.command)} is not allowed, so it was not run.`);
    if (!signed) return unverified('Nothing independent was checked: there is no --check, --allow or receipt.');
    if (signed !== 'genuine') return BY_RECEIPT[signed];
    return isFresh && !(await isFresh(receipt)) ? BY_RECEIPT.stale : byOwnCommand(report.command);
  }
}

export function admitsFailure(status: string | null): boolean {
  return status === 'FAIL' || status === 'HALLUCINATION';
}

/** The first layer that failed, and why. */
export function causeOf({ layers }: Verification): string {
  const failed = layers.find(({ ok }) => !ok);
  return failed ? `${failed.name}: ${failed.message}` : '';
}
