import { AGENT_VARIABLE } from '../system/credentials/credential.js';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|DSN/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
// A shorter value, such as "true", would be found in any output.
const SHORTEST = 6;
const TOKEN_LIKE = /[\w+/=-]{12,}/g;
const PIECE = 12;
const PATH_OR_URL = /^~?\/|:\/\//;

interface Secret {
  name: string;
  secret: string;
}

/**
 * A check's output is stored. Returns what puts the name of a variable in the place of its secret. The text may have
 * been quoted, escaped or cut, so a secret's lines and pieces count too.
 */
export function concealer(env: Record<string, string>): (text: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value]) => secretsIn(name, value).map((secret): Secret => ({ name, secret })))
    .filter(({ secret }) => secret.length >= SHORTEST)
    .sort((one, other) => other.secret.length - one.secret.length);
  // The pieces of a path or a URL are in many others.
  const opaque = secrets.filter(({ secret }) => !PATH_OR_URL.test(secret));
  const names = new Map(
    opaque.flatMap(({ name, secret }) =>
      (secret.match(TOKEN_LIKE) ?? []).flatMap(piecesOf).map((piece) => [piece, name]),
    ),
  );
  return (text) =>
    secrets
      .reduce((rest, { name, secret }) => rest.replaceAll(secret, () => `[${name}]`), text)
      .replace(TOKEN_LIKE, (word) => {
        const known = piecesOf(word).find((piece) => names.has(piece));
        return known === undefined ? word : `[${names.get(known)}]`;
      });
}

function secretsIn(name: string, value: string): string[] {
  const password = URL_PASSWORD.exec(value)?.[1];
  if (password) return [value, password];
  const lines = value.split('\n').map((line) => line.trim());
  return SECRET_NAME.test(name) || name === AGENT_VARIABLE ? [...new Set([value, ...lines])] : [];
}

function piecesOf(word: string): string[] {
  return Array.from({ length: word.length - PIECE + 1 }, (_, at) => word.slice(at, at + PIECE));
}
