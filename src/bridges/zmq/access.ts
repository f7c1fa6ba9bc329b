import { randomBytes, timingSafeEqual } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { hasCode, SynapseError } from '../../model/errors.js';
import { inUrl, isLoopback, readHost } from '../../system/addresses.js';
import { type Home, sha256 } from '../../system/home.js';
import { invalid } from '../services/failure.js';

/** The endpoint as ZeroMQ binds it. Frames and their token travel in the clear, so only loopback will do. */
export function loopbackEndpoint(text: string): string {
  const [, written = '', port] = /^tcp:\/\/(.+):(\d{1,5}|\*)$/i.exec(text.trim()) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw invalid(`"${text}" is no ZeroMQ endpoint. Write it like tcp://127.0.0.1:5555.`);
  const host = readHost(written);
  if (host === undefined || !isLoopback(host)) {
    throw invalid(
      `${text} is not on loopback, and frames are not encrypted. Use tcp://127.0.0.1:${port}, and reach it from ` +
        'another machine through a tunnel (ssh -L).',
    );
  }
  return `tcp://${host === 'localhost' ? '127.0.0.1' : inUrl(host)}:${port}`;
}

/** The bridges' own token, made on first use. Unlike the owner's, it opens nothing else. */
export class Token {
  readonly file: string;
  readonly #hash: Buffer;

  constructor(home: Home) {
    this.file = home.file('zmq-token');
    try {
      writeFileSync(this.file, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flag: 'wx' });
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
    const token = readFileSync(this.file, 'utf8').trim();
    if (!token) throw invalid(`${this.file} is empty. Remove it, and the bridge makes a new token.`);
    this.#hash = Buffer.from(sha256(token));
  }

  check(given: unknown): void {
    if (typeof given !== 'string' || !timingSafeEqual(Buffer.from(sha256(given.trim())), this.#hash))
      throw new SynapseError('UNAUTHORIZED', 'Every frame needs a "token": the text of $SYNAPSE_HOME/zmq-token.');
  }
}
