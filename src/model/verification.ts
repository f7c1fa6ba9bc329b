export interface VerificationLayer {
  name: 'format' | 'integrity' | 'external' | 'require' | 'quorum';
  ok: boolean;
  /** What went wrong: which marker, which checksum, which value. */
  message?: string;
}

export const VERDICTS = ['verified', 'unverified', 'failed', 'invalid', 'hallucination'] as const;

export interface Verification {
  /**
   * `unverified`: nothing independent was checked. `failed`: a required command did not exit 0. `invalid`: the report
   * is malformed. `hallucination`: a claim was refuted.
   */
  verdict: (typeof VERDICTS)[number];
  status: string | null;
  data: unknown;
  source: 'agent' | 'fallback';
  layers: VerificationLayer[];
  /** With `checkOn`: what each node that answered has found. */
  verdicts?: SignedVerdict[];
}

export interface SignedVerdict {
  node: string;
  verdict: Verification['verdict'];
  /** Why it is not `verified`. */
  cause: string;
  /** The SHA-256 of the request, which covers the text and the checks. */
  digest: string;
  /** The node's Ed25519 key, as base64url of its SPKI form. */
  publicKey: string;
  /** Base64url. It signs the JSON of `["synapse verdict", node, digest, verdict, cause]`. */
  signature: string;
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
  /** The nodes that run the checks, in place of the agent's own machine. */
  checkOn?: string[];
  /** How many of them must pass it. The default is more than half. */
  quorum?: number;
}
