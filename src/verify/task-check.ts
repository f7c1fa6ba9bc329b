import type { Home } from '../core/home.js';
import type { TaskChecks, Verification } from '../core/verification.js';
import type { Store } from '../store/store.js';

export interface CheckedAnswer {
  verification: Verification;
  /** Null when the task may complete. Otherwise what goes back to the agent: the evidence, and what to do. */
  feedback: string | null;
  /** One line for the task's error. */
  cause: string;
}

export interface CheckPlace {
  home: Home;
  store: Store;
  /** The agent's folder and PATH. */
  cwd: string;
  path: string | null;
  /** Aborts when the task ends meanwhile. */
  signal: AbortSignal;
}

/** Throws a SynapseError for checks that cannot work. The hub calls it before it stores the message. */
export function validateChecks(_checks: TaskChecks): void {}

/** What is added to the message, so that the agent knows what is expected. */
export function checkInstructions(_checks: TaskChecks): string {
  return '';
}

/** Never rejects. */
export async function checkAnswer(_checks: TaskChecks, _reply: string, _place: CheckPlace): Promise<CheckedAnswer> {
  throw new Error('unwritten');
}
