import { randomBytes } from 'node:crypto';
import { EVERYONE, nameKey, RESERVED_NAMES } from '../../model/agent.js';
import { RateLimitError, SynapseError } from '../../model/errors.js';
import { inSet, splitTargets } from '../../model/targets.js';
import type { TokenInfo } from '../../protocol/operations/tokens.js';
import type { Store } from '../../store/store.js';
import type { TokenRecord } from '../../store/tokens.js';
import { sha256 } from '../../system/home.js';
import type { Registry } from './registry.js';
import { type Sender, TOKEN, tokenSender } from './sender.js';

const PREFIX = 'syn_';
const MINUTE_MS = 60_000;

interface Uses {
  store: Store;
  registry: Registry;
}

/** Tokens for others. */
export class Tokens {
  readonly #uses: Uses;
  /** A bucket for each token, which refills evenly and holds one minute's requests. */
  readonly #buckets = new Map<string, { left: number; at: number }>();

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  create(owner: Sender, wanted: Omit<TokenInfo, 'id' | 'createdAt'>): TokenInfo & { token: string } {
    const { registry, store } = this.#uses;
    const { name, rights, requestsPerMinute } = wanted;
    const taken = [
      ...RESERVED_NAMES,
      ...store.tokens.all().map((token) => token.name),
      ...registry.all().map((one) => one.name),
    ];
    if (taken.map(nameKey).includes(nameKey(name)))
      throw new SynapseError('NAME_TAKEN', `The name "${name}" is taken. Choose another.`);
    const words = splitTargets(wanted.agents);
    const sets = words.filter(
      (word) => EVERYONE.includes(nameKey(word)) || registry.all().some((agent) => inSet(word, agent)),
    );
    const agentKeys = words.filter((word) => !sets.includes(word)).map((word) => registry.find(word, owner).key);
    const record = {
      id: randomBytes(4).toString('hex'),
      name,
      createdAt: Date.now(),
      words,
      sets,
      agentKeys,
      rights,
      requestsPerMinute,
    };
    const token = PREFIX + randomBytes(32).toString('base64url');
    store.tokens.add(record, sha256(token));
    return { ...describe(record), token };
  }

  list(): TokenInfo[] {
    return this.#uses.store.tokens.all().map(describe);
  }

  revoke(idOrName: string): TokenInfo {
    const token = this.list().find(({ id, name }) => id === idOrName || nameKey(name) === nameKey(idOrName));
    if (!token)
      throw new SynapseError('NOT_FOUND', `There is no token "${idOrName}". \`synapse token list\` shows them.`);
    this.#uses.store.tokens.remove(token.id);
    this.#buckets.delete(token.id);
    return token;
  }

  /** The secret has the form of one of these tokens. It is then never taken for the owner's. */
  issued(secret: string): boolean {
    return secret.startsWith(PREFIX);
  }

  bySecret(secret: string): TokenRecord {
    const token = this.#uses.store.tokens.by('hash', sha256(secret));
    if (!token) throw new SynapseError('UNAUTHORIZED', 'This token is unknown, or has been revoked.');
    return token;
  }

  /** Undefined for any other authority, and for a token that has been revoked. */
  byAuthority(authority: string): TokenRecord | undefined {
    return authority.startsWith(TOKEN) ? this.#uses.store.tokens.by('id', authority.slice(TOKEN.length)) : undefined;
  }

  /** Counts one request. */
  admit(secret: string): Sender {
    const token = this.bySecret(secret);
    const rate = token.requestsPerMinute;
    const now = performance.now();
    const bucket = this.#buckets.get(token.id) ?? { left: rate, at: now };
    const left = Math.min(rate, bucket.left + ((now - bucket.at) * rate) / MINUTE_MS);
    if (left < 1)
      throw new RateLimitError(`This token may make ${rate} requests a minute.`, Math.ceil(((1 - left) * 60) / rate));
    this.#buckets.set(token.id, { left: left - 1, at: now });
    return tokenSender(token);
  }
}

function describe({ id, name, words, rights, requestsPerMinute, createdAt }: TokenRecord): TokenInfo {
  return { id, name, agents: words, rights, requestsPerMinute, createdAt: new Date(createdAt).toISOString() };
}
