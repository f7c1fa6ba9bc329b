import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { generateCookie } from 'hono/cookie';
import { parse as parseCookies } from 'hono/utils/cookie';
import { SynapseError } from '../../model/errors.js';
import type { Surroundings } from '../../protocol/dashboard.js';
import { PAGE_KEY_PREFIX } from '../../protocol/sign-in.js';
import { type Home, sha256 } from '../../system/home.js';

const CODE_MS = 5 * 60_000;
const SIGN_IN_MS = 30 * 24 * 3_600_000;

const secret = (): string => randomBytes(32).toString('base64url');

/** A page cannot give a WebSocket a header, so there its key comes as a subprotocol. */
export function pageKeyOf({ headers }: IncomingMessage): string | undefined {
  const offered = headers.authorization ?? headers['sec-websocket-protocol'];
  if (!offered?.includes(PAGE_KEY_PREFIX)) return undefined;
  return offered.split(/[\s,]+/).find((word) => word.startsWith(PAGE_KEY_PREFIX));
}

/**
 * The browsers that are signed in as the owner. A sign-in has two halves, and neither works alone. The cookie is
 * hidden from scripts, but a browser sends it to every port of the host. The key is known only to the pages of one
 * origin, and is never sent unasked. Each sign-in is an empty file, named by the hash of both.
 */
export class SignIns {
  readonly #folder: string;
  readonly #cookieName: string;
  readonly #codes = new Map<string, Surroundings | undefined>();
  /** An environment may hold keys, so it is never written down. */
  readonly #lent = new Map<string, Surroundings>();

  constructor(home: Home) {
    this.#folder = home.file('sign-ins');
    this.#cookieName = `synapse-${home.tag}`;
  }

  newCode(surroundings?: Surroundings): { code: string; expiresAt: string } {
    const code = secret();
    this.#codes.set(sha256(code), surroundings);
    setTimeout(() => this.#codes.delete(sha256(code)), CODE_MS).unref();
    return { code, expiresAt: new Date(Date.now() + CODE_MS).toISOString() };
  }

  /** Spends the code. `cookie` is the value of a Set-Cookie header. */
  open(code: string, secure: boolean): { key: string; cookie: string } {
    const surroundings = this.#codes.get(sha256(code));
    if (!this.#codes.delete(sha256(code))) {
      throw new SynapseError('UNAUTHORIZED', 'This link has been used, or has expired. `synapse ui` makes a new one.');
    }
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.#folder)) if (!this.#lasts(name)) this.#remove(name);
    const [key, hidden] = [PAGE_KEY_PREFIX + secret(), secret()];
    const name = nameOf(key, hidden);
    writeFileSync(join(this.#folder, name), '');
    if (surroundings) this.#lent.set(name, surroundings);
    const options = { path: '/api', httpOnly: true, sameSite: 'Strict', secure, maxAge: SIGN_IN_MS / 1000 } as const;
    return { key, cookie: generateCookie(this.#cookieName, hidden, options) };
  }

  holds(request: IncomingMessage): boolean {
    return this.#lasts(this.#nameIn(request));
  }

  lentTo(request: IncomingMessage): Surroundings | undefined {
    return this.#lent.get(this.#nameIn(request));
  }

  close(request: IncomingMessage): void {
    this.#remove(this.#nameIn(request));
  }

  #nameIn(request: IncomingMessage): string {
    const hidden = parseCookies(request.headers.cookie ?? '', this.#cookieName)[this.#cookieName];
    return nameOf(pageKeyOf(request) ?? '', hidden ?? '');
  }

  #lasts(name: string): boolean {
    const file = statSync(join(this.#folder, name), { throwIfNoEntry: false });
    return file !== undefined && Date.now() - file.mtimeMs < SIGN_IN_MS;
  }

  #remove(name: string): void {
    rmSync(join(this.#folder, name), { force: true });
    this.#lent.delete(name);
  }
}

function nameOf(key: string, hidden: string): string {
  return sha256(`${key} ${hidden}`);
}
