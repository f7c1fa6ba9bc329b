import { messageOf, SynapseError } from '../model/errors.js';
import type { TaskChecks, Verification } from '../model/verification.js';
import { reportInstructions } from './instructions.js';
import { checkSyntax, runRequired } from './required.js';
import { concealer } from './secrets.js';
import { causeOf, Verifier, type VerifyContext } from './verifier.js';

export interface CheckedAnswer {
  verification: Verification;
  /**
   * Null when the task may complete, and empty when the checks could not run. Otherwise what goes back to the agent:
   * the evidence, and what to do.
   */
  feedback: string | null;
  /** For the task's error: one line, then what a required command printed. */
  cause: string;
}

function asksForReport({ verify, check, allow, claim }: TaskChecks): boolean {
  return Boolean(verify || check || allow?.length || claim);
}

/** Throws a SynapseError for checks that cannot work. The hub calls it before it stores the message. */
export function validateChecks(checks: TaskChecks): void {
  new Verifier(checks);
  checks.require?.forEach(checkSyntax);
  if (!asksForReport(checks) && !checks.require?.length)
    throw new SynapseError('INVALID_INPUT', 'These checks check nothing. Set verify, check, allow or require.');
}

/** What is added to the message, so that the agent knows what is expected. */
export function checkInstructions(checks: TaskChecks): string {
  const required = checks.require?.map((command) => `\`${command}\``).join(' and ');
  return [
    'Synapse checks your answer.',
    ...(required ? [`When you have finished, ${required} must exit 0 in your folder.`] : []),
    ...(asksForReport(checks) ? [reportInstructions(checks)] : []),
  ].join(' ');
}

/** The checks could not run, through no fault of the agent's. */
export function notChecked(cause: string): CheckedAnswer {
  const verification: Verification = { verdict: 'unverified', status: null, data: null, source: 'agent', layers: [] };
  return { verification, feedback: '', cause };
}

/** Whether the checks run any command, and so need a folder and an environment. */
export function runsCommands({ check, allow, require }: TaskChecks): boolean {
  return Boolean(check || allow?.length || require?.length);
}

/** Never rejects. */
export async function checkAnswer(checks: TaskChecks, reply: string, around: VerifyContext): Promise<CheckedAnswer> {
  let verification: Verification = { verdict: 'verified', status: null, data: null, source: 'agent', layers: [] };
  const conceal = concealer(around.env ?? {});
  const failed = (why: string, { mendable = true } = {}): CheckedAnswer => {
    const cause = conceal(why);
    const layers = verification.layers.map((layer) => ({ ...layer, message: layer.message && conceal(layer.message) }));
    const feedback = `Your answer did not pass its check.\n\n${cause}\n\nPut it right, and answer again in full. ${checkInstructions(checks)}`;
    return { verification: { ...verification, layers }, cause, feedback: mendable ? feedback : '' };
  };

  if (asksForReport(checks)) {
    try {
      const examined = await new Verifier(checks).examine(reply, around);
      verification = examined.verification;
      if (verification.verdict !== 'verified' && !examined.uncheckable) {
        const obstacle = await examined.obstacle();
        return obstacle ? failed(`external: ${obstacle}`, { mendable: false }) : failed(causeOf(verification));
      }
    } catch (error) {
      verification.verdict = 'unverified';
      return failed(`The report could not be checked: ${messageOf(error)}`);
    }
  }

  for (const command of checks.require ?? []) {
    const { verdict, message, mendable } = await runRequired(command, around, checks.timeLimit);
    verification.layers.push({ name: 'require', ok: verdict === 'verified', message });
    if (verdict === 'verified') continue;
    verification.verdict = verdict;
    return failed(`require: ${message}`, { mendable });
  }
  return { verification, feedback: null, cause: '' };
}
