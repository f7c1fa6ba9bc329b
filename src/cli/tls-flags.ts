import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Ssl } from '../model/config.js';

export interface TlsFlags {
  https?: boolean;
  cert?: string;
  key?: string;
  clientCa?: string;
}

export function withTlsFlags(command: Command): Command {
  return command
    .option('--https', 'also listen with TLS, on the port + 100 (default certificate: a self-signed one)')
    .option('--cert <file>', 'serve this certificate, in PEM; implies --https')
    .option('--key <file>', "the certificate's key, in PEM")
    .option('--client-ca <file>', 'over TLS, let in only clients with a certificate from this issuer; implies --https');
}

/** What the flags change in the `ssl` settings. */
export function sslOf({ https, cert, key, clientCa }: TlsFlags): Partial<Ssl> {
  return {
    ...([https, cert, key, clientCa].some((flag) => flag !== undefined) && { enabled: true }),
    ...(cert !== undefined && { cert_file: resolve(cert) }),
    ...(key !== undefined && { key_file: resolve(key) }),
    ...(clientCa !== undefined && { ca_file: resolve(clientCa), verify_client: true }),
  };
}
