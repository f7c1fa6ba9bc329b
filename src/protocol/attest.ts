/** The hub's methods for attested runs. */
export interface AttestMethods {
  /** Records a run that the caller has made, and signs the digest of its report. */
  attest(params: { digest: string; command: string; cwd: string; exitCode: number }): { receipt: string };
}
