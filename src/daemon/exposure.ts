import { isIP } from 'node:net';
import type { Config } from '../model/config.js';
import { SSLConfigError, SynapseError } from '../model/errors.js';
import { isLoopback } from '../system/addresses.js';

/** Refuses settings that would let others reach the hub without TLS or without a token. */
export function checkExposure({ host, domains, auth, ssl, behind_proxy }: Config): void {
  if (!isLoopback(host) && !ssl.enabled && !behind_proxy) {
    throw new SSLConfigError(
      `${host} is not a loopback address, so it needs TLS. Add --https, or --behind-proxy if a proxy provides TLS.`,
    );
  }
  const shared = [host, ...domains].find((name) => !isLoopback(name));
  if (!auth && (shared || behind_proxy)) {
    throw new SynapseError(
      'INVALID_SETTING',
      `A hub ${shared ? `at ${shared}` : 'behind a proxy'} needs tokens: --no-auth, SYNAPSE_AUTH=false and ` +
        '"auth: false" are for loopback only.',
    );
  }
}

export function checkAcme({ acme, domains, ssl }: Config): void {
  if (domains.length === 0 || domains.some(isIP)) {
    throw new SSLConfigError("ACME needs the hub's public name, not an address. Give it with --domain.");
  }
  if (ssl.cert_file || !ssl.auto_generate) {
    throw new SSLConfigError('ACME makes the certificate. Leave out --cert, ssl.cert_file and ssl.auto_generate.');
  }
  if (!acme.agree_terms) {
    throw new SSLConfigError(
      `The authority needs your agreement to its terms, which ${acme.directory} links to as termsOfService. ` +
        'If you agree, add --agree-terms, or "agree_terms: true" under "acme" in config.yaml.',
    );
  }
}
