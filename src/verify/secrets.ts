import { AGENT_VARIABLE } from '../core/credential.js';

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|DSN/i;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
// A shorter value, such as "true", would be found in any output.
const SHORTEST = 6;

/** A check's output is stored. Returns what puts the name of a variable in the place of its secret. */
export function concealer(env: Record<string, string>): (text: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value]) => {
      const password = URL_PASSWORD.exec(value)?.[1];
      if (password) return [value, password].map((secret) => ({ name, secret }));
      return SECRET_NAME.test(name) || name === AGENT_VARIABLE ? [{ name, secret: value }] : [];
    })
    .filter(({ secret }) => secret.length >= SHORTEST)
    .sort((one, other) => other.secret.length - one.secret.length);
  return (text) => secrets.reduce((rest, { name, secret }) => rest.replaceAll(secret, () => `[${name}]`), text);
}
