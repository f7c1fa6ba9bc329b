import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import type { Pair } from './pem-files.js';

// A client's clock may be a little behind.
const BACKDATED_MS = 300_000;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

x509.cryptoProvider.set(webcrypto as never);

const generalName = (value: string): x509.JsonGeneralName => ({ type: isIP(value) ? 'ip' : 'dns', value });

/** A new key, and a certificate that it signs. `owner` goes into the subject, which keeps several apart in one bundle. */
export async function sign(owner: string, names: string[], lifetime: number): Promise<Pair> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const start = Date.now() - BACKDATED_MS;
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: [{ O: ['Synapse'] }, { OU: [owner] }, { CN: ['localhost'] }],
    notBefore: new Date(start),
    notAfter: new Date(start + lifetime),
    keys,
    signingAlgorithm: ALGORITHM,
    extensions: [
      // Whoever trusts it trusts this one server: its key cannot vouch for any other.
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      new x509.SubjectAlternativeNameExtension(names.map(generalName)),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { cert: `${certificate.toString('pem')}\n`, key: String(key) };
}
