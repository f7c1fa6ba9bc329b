import { existsSync, readlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const SETTINGS = '.gemini';
export const POLICIES = join(SETTINGS, 'policies');
export const OUR_POLICY = join(POLICIES, 'synapse-run.toml');
export const CONVERSATIONS = join(SETTINGS, 'tmp');

/** The home that the home of a run links to. Any other is the user's already. */
export function usersHomeBehind(home: string): string {
  return existsSync(join(home, OUR_POLICY)) ? dirname(dirname(readlinkSync(join(home, CONVERSATIONS)))) : home;
}
