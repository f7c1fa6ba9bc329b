export interface VerificationLayer {
  name: 'format' | 'integrity' | 'external' | 'require';
  ok: boolean;
  /** What went wrong: which marker, which checksum, which value. */
  message?: string;
}

export interface Verification {
  /** `unverified`: nothing independent was checked. */
  verdict: 'verified' | 'unverified' | 'invalid' | 'hallucination';
  status: string | null;
  data: unknown;
  source: 'agent' | 'fallback';
  layers: VerificationLayer[];
}

/** What must hold before a task counts as completed. Only the person sets these. */
export interface TaskChecks {
  /** Ask the agent for a report, and verify it. */
  verify?: boolean;
  check?: string;
  allow?: string[];
  claim?: string;
  /** Commands that must exit 0 in the agent's folder. */
  require?: string[];
  /** How often a failure goes back to the agent. */
  retries?: number;
  /** Milliseconds that one command may take. */
  timeLimit?: number;
}
