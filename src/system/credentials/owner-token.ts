import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Home } from '../home.js';

export function readToken(home: Home): string {
  return existsSync(home.file('token')) ? readFileSync(home.file('token'), 'utf8').trim() : '';
}

/** The owner's token, made on first use. Only the hub calls this, under its lock. */
export function ownerToken(home: Home): string {
  if (!readToken(home)) writeFileSync(home.file('token'), `${randomBytes(32).toString('hex')}\n`, { mode: 0o600 });
  return readToken(home);
}
