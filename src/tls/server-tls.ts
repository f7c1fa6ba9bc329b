import { statSync } from 'node:fs';
import type { Server, TlsOptions } from 'node:tls';
import type { Ssl } from '../model/config.js';
import { messageOf } from '../model/errors.js';
import { filesOf, readPems, type ServerPems } from './pem-files.js';
import { type Issuer, keepIssued, type TlsLog } from './renewal.js';

/** The TLS side of one listener. */
export interface ServerTls {
  certFile: string;
  options: TlsOptions;
  /** From now on the server serves whatever valid certificate the files hold, and logs whom it refuses. */
  attach(server: Server): void;
  /** Ends the renewals. */
  close(): void;
}

/** The issuer fills `folder`, unless the settings name a certificate or turn `auto_generate` off. */
export async function serverTls(ssl: Ssl, folder: string, issuer: Issuer, log: TlsLog): Promise<ServerTls> {
  const files = filesOf(ssl, folder);
  const close = ssl.auto_generate && !ssl.cert_file ? await keepIssued(files, issuer, log) : () => {};
  try {
    const version = versionOf(files);
    const options = { ...readPems(files), requestCert: ssl.verify_client, rejectUnauthorized: true };
    const attach = (server: Server): void => {
      followFiles(server, files, version, log);
      server.on('tlsClientError', (error, { authorizationError }) => {
        log.warn({ file: files.cert, cause: authorizationError ?? error.message }, 'TLS handshake refused');
      });
    };
    return { certFile: files.cert, options, attach, close };
  } catch (error) {
    close();
    throw error;
  }
}

// Looking as each connection arrives needs no watcher, and also sees a symbolic link that now points elsewhere.
function followFiles(server: Server, files: ServerPems, version: string, log: TlsLog): void {
  let served = version;
  let refused = '';
  server.prependListener('connection', () => {
    const now = versionOf(files);
    if (now === served) return;
    try {
      server.setSecureContext(readPems(files));
      served = now;
    } catch (error) {
      // Tried again with the next connection: one that is not valid yet soon will be.
      if (now !== refused) log.error({ cause: messageOf(error) }, 'still serving the earlier certificate');
      refused = now;
    }
  });
}

function versionOf(files: ServerPems): string {
  try {
    return Object.values(files)
      .map((file) => statSync(file))
      .map(({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`)
      .join();
  } catch (error) {
    return messageOf(error);
  }
}
