// Certificates for tests, and callers that verify them.
import { execFile } from 'node:child_process';
import { KeyObject, randomUUID, webcrypto, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import * as x509 from '@peculiar/x509';

export const DAY = 86_400_000;
const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
x509.cryptoProvider.set(webcrypto);

/** Without an `issuer` it signs itself. `from` and `until` count from now. `flags` serves it. */
export async function certificate(
  world,
  { names = ['localhost', '127.0.0.1'], from = -DAY, until = DAY, issuer = undefined, authority = false } = {},
) {
  const id = randomUUID();
  const subject = `CN=${id}`;
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const made = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subject ?? subject,
    notBefore: new Date(Date.now() + from),
    notAfter: new Date(Date.now() + until),
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(authority),
      new x509.SubjectAlternativeNameExtension(names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }))),
    ],
  });
  const cert = `${made.toString('pem')}\n`;
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  const [certFile, keyFile] = [world.file(`${id}.crt`, cert), world.file(`${id}.key`, key)];
  return { subject, keys, cert, key, certFile, keyFile, flags: ['--cert', certFile, '--key', keyFile] };
}

export function stored(file: string) {
  return new X509Certificate(readFileSync(file));
}

/** The certificate that a server presents now, trusted or not. */
export async function served(url: string) {
  const { hostname, port } = new URL(url);
  const socket = connect({ host: hostname, port: Number(port), rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const presented = socket.getPeerX509Certificate();
  socket.destroy();
  return presented;
}

export function curl(world, ...args: string[]): Promise<{ code: number; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile('curl', ['-sS', '--fail-with-body', ...args], { env: world.env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

export const HEALTHY = { code: 0, stdout: '{"status":"ok"}' };

export async function tokenOf(world): Promise<string> {
  return (await world.json(['token'])).token;
}

export function portIn(url: string) {
  return Number(new URL(url).port);
}
