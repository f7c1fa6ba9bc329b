import { createPrivateKey, X509Certificate } from 'node:crypto';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createSecureContext } from 'node:tls';
import type { Ssl } from '../model/config.js';
import { messageOf, SSLConfigError } from '../model/errors.js';
import { writeAtomically } from '../system/atomic-file.js';

/** A certificate, which may be followed by its chain, and its key: as PEM, or as the names of their files. */
export interface Pair {
  cert: string;
  key: string;
}

/** `ca` holds the issuers of the client certificates that are let in. */
export type ServerPems = Pair & { ca?: string };

/** The files that the settings come to. Without a certificate of the person's own, they lie in `folder`. */
export function filesOf({ cert_file, key_file, ca_file, verify_client }: Ssl, folder: string): ServerPems {
  if (!cert_file !== !key_file) {
    throw new SSLConfigError('A certificate and its key go together: --cert and --key, or ssl.cert_file and key_file.');
  }
  if (verify_client && !ca_file) {
    throw new SSLConfigError("ssl.verify_client needs ssl.ca_file: the certificate of the clients' issuer.");
  }
  return {
    cert: cert_file ?? join(folder, 'server.crt'),
    key: key_file ?? join(folder, 'server.key'),
    ...(ca_file && { ca: ca_file }),
  };
}

/** Finds the faults in the person's own files before anything is made or started. */
export function checkGivenFiles(ssl: Ssl): void {
  const files = filesOf(ssl, '');
  if (ssl.cert_file) readPems(files);
  else readIssuers(files.ca);
}

/** Reads the files, or throws an SSLConfigError that says which one cannot be served, and why. */
export function readPems(files: ServerPems): ServerPems {
  const [cert, leaf] = readPem(files.cert, 'certificate', (pem) => new X509Certificate(pem));
  const [key, privateKey] = readPem(files.key, 'private key without a passphrase', createPrivateKey);
  if (!leaf.checkPrivateKey(privateKey)) {
    throw new SSLConfigError(`The key ${files.key} does not belong to the certificate ${files.cert}.`);
  }
  if (Date.parse(leaf.validTo) < Date.now()) {
    throw new SSLConfigError(`The certificate ${files.cert} expired on ${leaf.validTo}. Renew it.`);
  }
  if (Date.parse(leaf.validFrom) > Date.now()) {
    throw new SSLConfigError(`The certificate ${files.cert} is not valid before ${leaf.validFrom}. Check the clock.`);
  }
  const ca = readIssuers(files.ca);
  try {
    createSecureContext({ cert, key, ca });
  } catch (cause) {
    throw new SSLConfigError(`The certificate ${files.cert} cannot be served: ${messageOf(cause)}`, { cause });
  }
  return { cert, key, ca };
}

function readIssuers(file: string | undefined): string | undefined {
  return file && readPem(file, 'CA certificate', (pem) => new X509Certificate(pem))[0];
}

export function readPem<Parsed>(file: string, what: string, parse: (pem: string) => Parsed): [string, Parsed] {
  try {
    // Reading a pipe would hang the hub.
    if (!statSync(file).isFile()) throw new Error('it is not a regular file');
    const pem = readFileSync(file, 'utf8');
    return [pem, parse(pem)];
  } catch (cause) {
    throw new SSLConfigError(`${file} cannot be read as a PEM ${what} (${messageOf(cause)}).`, { cause });
  }
}

/** Replaces the file in one step, with one that only this user can read. */
export function writePem(file: string, pem: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeAtomically(file, pem);
}
