import { SSLConfigError } from '../model/errors.js';

/** Matched against an error's code and message: one fault has several codes, and during a write only EPROTO. */
const CAUSES: [RegExp, string][] = [
  [/^CERT_HAS_EXPIRED/, "The server's certificate has expired. Renew it there"],
  [/^CERT_NOT_YET_VALID/, "The server's certificate is not valid yet. Check both clocks"],
  [/^ERR_TLS_CERT_ALTNAME_INVALID/, "The server's certificate is for another name. Call it by a name that it lists"],
  [
    /^(DEPTH_ZERO_SELF_SIGNED_CERT|SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_(UNTRUSTED|SIGNATURE))/,
    "The server's certificate is not trusted. Give it, or the certificate of its issuer, as the CA",
  ],
  [/^(CERT_|INVALID_(CA|PURPOSE) )/, "The server's certificate cannot be accepted"],
  [/alert certificate required/, 'The server requires a client certificate. Give one, with its key'],
  [/alert (unknown ca|\w+ certificate|certificate \w+)/, 'The server refused the client certificate'],
  [/alert handshake failure/, 'The server broke off the TLS handshake. It may require a client certificate'],
  [/:(wrong version number|packet length too long)/, 'The server does not speak TLS on this port. Check the URL'],
  [/^ERR_OSSL_X509_KEY_(VALUES|TYPE)_MISMATCH/, 'The key does not belong to the certificate'],
  [/^ERR_OSSL_/, 'The certificate or its key cannot be used. Both must be PEM, and the key must have no passphrase'],
  [/^ERR_(SSL|TLS)_|^EPROTO .*SSL routines/, 'The TLS handshake failed'],
];

/** Says in plain words why a TLS connection failed. Undefined for any other error. It looks through `cause`. */
export function explainTlsError(error: unknown): SSLConfigError | undefined {
  if (error instanceof SSLConfigError) return error;
  if (!(error instanceof Error)) return undefined;
  const { code = '', message } = error as NodeJS.ErrnoException;
  const words = CAUSES.find(([sign]) => sign.test(`${code} ${message}`))?.[1];
  if (!words) return explainTlsError(error.cause);
  // OpenSSL puts its reason between a routine's name and a source file.
  const detail = /error:[\dA-F]+:[^:]*:[^:]*:([^:\n]+)/.exec(message)?.[1] ?? message;
  return new SSLConfigError(`${words} (${detail.trim()}).`, { cause: error });
}
