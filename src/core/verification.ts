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

/** How a report is checked. */
export interface ReportChecks {
  /** Runs with no shell, and its output is compared with what the report claims. */
  check?: string;
  /** Patterns for the report's own COMMAND, which runs only if it matches one. */
  allow?: string[];
  /** Compare only what stands under this key of DATA. */
  claim?: string;
  /** Milliseconds that one command may take. */
  timeLimit?: number;
}

/** What must hold before a task counts as completed. Only the person sets these. */
export interface TaskChecks extends ReportChecks {
  /** Ask the agent for a report, and verify it. */
  verify?: boolean;
  /** Shell commands that must exit 0 in the agent's folder. */
  require?: string[];
  /** How often a failure goes back to the agent. */
  retries?: number;
}
