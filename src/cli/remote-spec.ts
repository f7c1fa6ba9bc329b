import { readFileSync } from 'node:fs';
import type { RemoteSpec } from '../host/remote-spec.js';
import { DEFAULT_SSL } from '../model/config.js';
import { messageOf, SSLConfigError, SynapseError } from '../model/errors.js';
import type { RemoteAddress } from '../model/remote.js';
import { Home } from '../system/home.js';
import { checkGivenFiles } from '../tls/pem-files.js';

type Membership = Pick<RemoteSpec, 'name' | 'cwd' | 'unit' | 'groups' | 'accept'>;

/** Checks the address, and reads the secrets that it points at. */
export function remoteSpec(remote: RemoteAddress, { name, cwd, unit, groups, accept }: Membership): RemoteSpec {
  const { url, connectTimeout, caFile, certFile, keyFile } = remote;
  const parsed = /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed) throw invalid('--a2a takes a URL that starts with http:// or https://.');
  if (parsed.username || parsed.password)
    throw invalid('The URL is stored, so it must hold no password. Use --token-env or --token-file.');
  if (connectTimeout < 1 || connectTimeout > 2 ** 31 - 1)
    throw invalid('--connect-timeout must lie between 1ms and 24 days.');
  if (parsed.protocol === 'http:' && (caFile || certFile || keyFile))
    throw new SSLConfigError('--ca, --cert and --key need a URL that starts with https://.');
  checkGivenFiles({ ...DEFAULT_SSL, ca_file: caFile ?? null, cert_file: certFile ?? null, key_file: keyFile ?? null });
  const [ca, cert, key] = [caFile, certFile, keyFile].map((file) => file && read(file));
  const access = { url, connectTimeout, token: readToken(remote), ca, cert, key };
  return { home: new Home().dir, name, cwd, unit, groups, accept, remote, access };
}

function readToken({ tokenEnv, tokenFile }: RemoteAddress): string | undefined {
  if (tokenEnv === undefined && tokenFile === undefined) return undefined;
  const token = (tokenFile === undefined ? process.env[tokenEnv ?? ''] : read(tokenFile))?.trim();
  // The name is left out: someone may have given the token in its place.
  const source = tokenFile ?? 'The variable that --token-env names';
  if (!token) throw invalid(`${source} holds no token.`);
  if (!/^[!-~]+$/.test(token)) throw invalid(`${source} must hold the token alone, on one line.`);
  return token;
}

function read(file: string): string {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw invalid(`Cannot read ${file}: ${messageOf(error)}`);
  }
}

function invalid(message: string): SynapseError {
  return new SynapseError('INVALID_INPUT', message);
}
