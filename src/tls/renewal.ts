import { X509Certificate } from 'node:crypto';
import { rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { messageOf } from '../model/errors.js';
import { type Pair, readPems, writePem } from './pem-files.js';

export type TlsLog = Record<'info' | 'warn' | 'error', (fields: object, message: string) => void>;

/** Where new certificates come from. */
export interface Issuer {
  /** The host names and addresses that they are for. */
  names: string[];
  /** It may be slow or down, so a start does not wait for it while the stored certificate is valid. */
  remote: boolean;
  /** How long before its end a certificate of this lifetime is renewed, in milliseconds. */
  margin(lifetime: number): number;
  issue(): Promise<Pair>;
}

// A timer stands still while the machine sleeps, so a long wait is taken in parts.
const LONGEST_WAIT_MS = 3_600_000;
// Doubling from here keeps to about five tries in the first hour, which is what public authorities allow.
const FIRST_RETRY_MS = 120_000;

/** Says why the last renewal of this certificate failed, until one succeeds. */
export function renewalFaultFile(certFile: string): string {
  return `${certFile}.fault`;
}

/** Resolves once the files hold a valid certificate, and renews it until the returned function is called. */
export async function keepIssued(files: Pair, issuer: Issuer, log: TlsLog): Promise<() => void> {
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  const renew = async (): Promise<void> => {
    const { cert, key } = await issuer.issue();
    writePem(files.key, key);
    writePem(files.cert, cert);
    rmSync(renewalFaultFile(files.cert), { force: true });
    log.info({ file: files.cert, until: new X509Certificate(cert).validTo }, 'certificate issued');
  };
  const wait = (ms: number, nextRetry = FIRST_RETRY_MS): void => {
    if (!stopped) timer = setTimeout(look, Math.min(Math.max(ms, 0), LONGEST_WAIT_MS), nextRetry).unref();
  };
  const look = async (retry: number): Promise<void> => {
    try {
      if ((timeToRenewal(files, issuer) ?? 0) <= 0) await renew();
      const left = timeToRenewal(files, issuer) ?? 0;
      if (left <= 0) throw new Error('The new certificate is not valid, or is due already. Check the clock.');
      wait(left);
    } catch (error) {
      const cause = messageOf(error);
      // The fault may be that this folder cannot be written. The log has it then.
      await writeFile(renewalFaultFile(files.cert), cause).catch(() => {});
      log.error({ file: files.cert, cause }, 'certificate not renewed');
      wait(retry, 2 * retry);
    }
  };

  const left = timeToRenewal(files, issuer);
  if (left === undefined || (left <= 0 && !issuer.remote)) await renew();
  wait(timeToRenewal(files, issuer) ?? 0);
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

/** Undefined when the files hold nothing that can be served under all the names. */
function timeToRenewal({ cert, key }: Pair, { names, margin }: Issuer): number | undefined {
  let stored: X509Certificate;
  try {
    stored = new X509Certificate(readPems({ cert, key }).cert);
  } catch {
    return undefined;
  }
  if (!names.every((name) => certifies(stored, name))) return undefined;
  const end = Date.parse(stored.validTo);
  return end - margin(end - Date.parse(stored.validFrom)) - Date.now();
}

export function certifies(certificate: X509Certificate, name: string): boolean {
  return (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name)) !== undefined;
}
