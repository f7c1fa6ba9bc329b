import { SynapseError } from '../model/errors.js';
import type { ReportChecks, Verification } from '../model/verification.js';
import { Home } from '../system/home.js';

export interface VerifyOptions extends Omit<ReportChecks, 'allow'> {
  /** Patterns for the report's own COMMAND, which runs only if it matches one. `*` is one word that is no flag. */
  allow?: string | string[];
  /** When the report does not verify, give the command's own output as `data`. */
  fallback?: boolean;
  /** Where the command runs. */
  cwd?: string;
  /** The home whose hub signed the receipts. The default is SYNAPSE_HOME. */
  home?: string;
}

/** Checks the report in a text. It needs no hub. A bad report is a verdict; only bad options throw. */
export async function verifyReport(text: string, options: VerifyOptions = {}): Promise<Verification> {
  const { check, claim, timeLimit, fallback, cwd, home } = options;
  const allow = [options.allow ?? []].flat();
  if ([text, ...allow, check ?? '', claim ?? ''].some((one) => typeof one !== 'string'))
    throw new SynapseError('INVALID_INPUT', 'The report, check, claim and each allow pattern must be strings.');
  const { Verifier } = await import('./verifier.js');
  const verifier = new Verifier({ check: check ?? undefined, allow, claim: claim ?? undefined, timeLimit });
  return (await verifier.examine(text, { home: new Home(home), fallback, cwd })).verification;
}
