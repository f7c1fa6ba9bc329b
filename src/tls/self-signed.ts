import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import type { Pair } from './pem-files.js';
import type { Issuer } from './renewal.js';

const DAY_MS = 86_400_000;
const LIFETIME_MS = 365 * DAY_MS;
const MARGIN_MS = 30 * DAY_MS;
// A client's clock may be a little behind.
const BACKDATED_MS = 300_000;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** `owner` goes into the subject, which keeps several of these apart in one bundle. */
export function selfSigned(owner: string, moreNames: string[]): Issuer {
  const names = [...new Set(['localhost', '127.0.0.1', ...moreNames])];
  return { names, remote: false, margin: () => MARGIN_MS, issue: () => sign(owner, names) };
}

async function sign(owner: string, names: string[]): Promise<Pair> {
  const x509 = await import('@peculiar/x509');
  x509.cryptoProvider.set(webcrypto as never);
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const start = Date.now() - BACKDATED_MS;
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: [{ O: ['Synapse'] }, { OU: [owner] }, { CN: ['localhost'] }],
    notBefore: new Date(start),
    notAfter: new Date(start + LIFETIME_MS),
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      // Whoever trusts it trusts this one server: its key cannot vouch for any other.
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }))),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { cert: `${certificate.toString('pem')}\n`, key: String(key) };
}
