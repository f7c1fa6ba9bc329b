import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Agent } from 'node:https';
import { join } from 'node:path';
import { axios, Client, crypto } from 'acme-client';
import type { Acme } from '../model/config.js';
import { messageOf, SSLConfigError } from '../model/errors.js';
import { explainTlsError } from '../system/tls-errors.js';
import { type Pair, writePem } from './pem-files.js';
import type { Issuer } from './renewal.js';

const CHALLENGE_PATH = '/.well-known/acme-challenge/';
const REQUEST_MS = 30_000;
const POLLING = { backoffMin: 250, backoffMax: 10_000, backoffAttempts: 14 };

interface Order {
  settings: Acme;
  names: string[];
  /** The address at which the authority's check arrives. */
  host: string;
  /** Holds the account's key. */
  folder: string;
}

/** Certificates from an ACME authority, which checks each name over plain HTTP (http-01). */
export function acmeIssuer(order: Order): Issuer {
  const { names, settings } = order;
  const issue = (): Promise<Pair> =>
    whileAnswering(order, (answers) => request(order, answers)).catch((cause) => {
      const why = messageOf(explainTlsError(cause) ?? cause);
      throw new SSLConfigError(`No certificate for ${names.join(', ')} from ${settings.directory}: ${why}`, { cause });
    });
  return { names, remote: true, margin: (lifetime) => lifetime / 3, issue };
}

/** The port is open for the length of one order, and serves nothing but the answers. */
async function whileAnswering(
  { host, settings }: Order,
  work: (answers: Map<string, string>) => Promise<Pair>,
): Promise<Pair> {
  const answers = new Map<string, string>();
  const server = createServer(({ url = '' }, response) => {
    response.writeHead(answers.has(url) ? 200 : 404).end(answers.get(url));
  });
  await once(server.listen({ host, port: settings.challenge_port }), 'listening').catch((cause) => {
    const advice = "Free it or allow it, or forward the name's port 80 to acme.challenge_port.";
    throw new Error(`The port for the authority's check cannot be opened (${messageOf(cause)}). ${advice}`);
  });
  try {
    return await work(answers);
  } finally {
    server.close().closeAllConnections();
  }
}

async function request({ settings, names, folder }: Order, answers: Map<string, string>): Promise<Pair> {
  // The library's own retries wait for minutes, and then hide why the connection failed.
  axios.interceptors.request.clear();
  axios.interceptors.response.clear();
  axios.defaults.timeout = REQUEST_MS;
  axios.defaults.httpsAgent = new Agent({ ca: settings.ca_file ? readFileSync(settings.ca_file) : undefined });

  const accountFile = join(folder, 'account.key');
  if (!existsSync(accountFile)) writePem(accountFile, String(await crypto.createPrivateEcdsaKey()));
  const client = new Client({ directoryUrl: settings.directory, accountKey: readFileSync(accountFile), ...POLLING });
  const [key, csr] = await crypto.createCsr({ altNames: names }, await crypto.createPrivateEcdsaKey());
  const cert = await client.auto({
    csr,
    email: settings.email ?? undefined,
    termsOfServiceAgreed: settings.agree_terms,
    challengePriority: ['http-01'],
    // Behind NAT a machine often cannot reach its own public name.
    skipChallengeVerification: true,
    challengeCreateFn: async (_, { token }, answer) => answers.set(CHALLENGE_PATH + token, answer),
    challengeRemoveFn: async (_, { token }) => answers.delete(CHALLENGE_PATH + token),
  });
  return { cert, key: String(key) };
}
