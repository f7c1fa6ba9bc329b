import { messageOf, SynapseError } from '../core/errors.js';
import { withoutEscapes } from '../core/lines.js';
import type { TaskChecks, Verification } from '../core/verification.js';
import { reportInstructions } from './instructions.js';
import { runCommand, WORK_TIME_LIMIT_MS } from './run-command.js';
import { causeOf, type Surroundings, Verifier } from './verifier.js';

export interface CheckedAnswer {
  verification: Verification;
  /** Null when the task may complete. Otherwise what goes back to the agent: the evidence, and what to do. */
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

/** Never rejects. */
export async function checkAnswer(checks: TaskChecks, reply: string, around: Surroundings): Promise<CheckedAnswer> {
  let verification: Verification = { verdict: 'verified', status: null, data: null, source: 'agent', layers: [] };
  const failed = (cause: string): CheckedAnswer => ({
    verification,
    cause,
    feedback: `Your answer did not pass its check.\n\n${cause}\n\nPut it right, and answer again in full. ${checkInstructions(checks)}`,
  });

  if (asksForReport(checks)) {
    try {
      const examined = await new Verifier(checks).examine(reply, around);
      verification = examined.verification;
      if (verification.verdict !== 'verified' && !examined.uncheckable) return failed(causeOf(verification));
    } catch (error) {
      verification.verdict = 'unverified';
      return failed(`The report could not be checked: ${messageOf(error)}`);
    }
  }

  const { require = [], timeLimit = WORK_TIME_LIMIT_MS } = checks;
  for (const command of require) {
    const run = await runCommand(['/bin/sh', '-c', command], { ...around, timeLimit, tailOnly: true, piped: true });
    const ok = 'exitCode' in run && run.exitCode === 0;
    const outcome = `\`${command}\` ${'failure' in run ? run.failure : `exited with ${run.exitCode}`}.`;
    const printed = ok ? '' : withoutEscapes(`${run.stdout.trimEnd()}\n${run.stderr}`).trim();
    // Quoted, it cannot pass for Synapse's words, and an agent that repeats it mentions nobody.
    const message = printed ? `${outcome} Its output ends:\n${printed.replace(/^/gm, '> ')}` : outcome;
    verification.layers.push({ name: 'require', ok, message });
    if (ok) continue;
    verification.verdict = 'failure' in run ? 'unverified' : 'hallucination';
    return failed(`require: ${message}`);
  }
  return { verification, feedback: null, cause: '' };
}
