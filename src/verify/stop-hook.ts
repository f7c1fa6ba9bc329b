import { SynapseError } from '../model/errors.js';
import type { ReportChecks } from '../model/verification.js';
import { Home } from '../system/home.js';
import { ifJson } from './exact-json.js';
import { checkAnswer, validateChecks } from './task-check.js';
import { admitsFailure } from './verifier.js';

/** Answers Claude Code's SubagentStop event. Claude Code itself bounds how often a subagent is sent back. */
export async function answerStopHook(
  event: string,
  given: ReportChecks,
): Promise<{ decision?: 'block'; reason?: string; systemMessage?: string }> {
  const checks = { ...given, verify: true };
  validateChecks(checks);
  const { hook_event_name: name, last_assistant_message: answer, cwd } = ifJson(() => JSON.parse(event)) ?? {};
  if (name !== 'SubagentStop' && name !== 'Stop')
    throw new SynapseError('INVALID_INPUT', "--hook reads the JSON of Claude Code's SubagentStop or Stop event.");
  // A subagent may have a worktree of its own.
  const around = { home: new Home(), cwd: typeof cwd === 'string' ? cwd : undefined };
  const { verification, feedback, cause } = await checkAnswer(checks, String(answer ?? ''), around);
  if (feedback === '') return { systemMessage: `Synapse could not check the report. ${cause}` };
  // A report of failure misleads nobody, and without this way out the subagent could only invent a success.
  if (feedback === null || admitsFailure(verification.status)) return {};
  return { decision: 'block', reason: feedback };
}
