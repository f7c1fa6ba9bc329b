import type { Profile } from '../model/profile.js';
import { type Home, packageFile } from '../system/home.js';
import { loadProfile, profileNames } from './profiles.js';

const shippedDir = packageFile('profiles');

/** A profile as the person means it, from this process's folder and environment. */
export function findProfile(nameOrPath: string, home: Home): Profile {
  return loadProfile(nameOrPath, { shippedDir, userDir: home.file('profiles'), cwd: process.cwd(), env: process.env });
}

export function shippedProfileNames(): string[] {
  return profileNames({ shippedDir, userDir: shippedDir });
}
