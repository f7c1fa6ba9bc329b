import { SynapseError } from '../../model/errors.js';
import type { Profile } from '../../model/profile.js';
import { readBaseUrl, readKey } from '../../system/service-access.js';

const OPENAI_URL = 'https://api.openai.com/v1';

/** What it takes to call a model. It holds the key, so it stays in the worker's memory. */
export interface ModelAccess {
  profile: string;
  model: string;
  baseUrl: string;
  /** Undefined for a server that needs none. */
  key: string | undefined;
  keyVariable: string | null;
}

/** Reads the key and the address from this process's environment, and throws when the worker could not run. */
export function accessOf({ name, model, base_url, key_env, env: own }: Profile, args: string[]): ModelAccess {
  if (args.length > 0)
    throw new SynapseError('INVALID_INPUT', `${name} is a model worker, so it runs no program and takes no arguments.`);
  const env = { ...process.env, ...own };
  const key = key_env === null ? undefined : readKey(env, key_env);
  if (key_env !== null && key === undefined)
    throw new SynapseError(
      'INVALID_SETTING',
      `${key_env} is not set, and ${name} reads its API key from it. Export it, and run this command again.`,
    );
  const baseUrl =
    readBaseUrl(base_url, `base_url in the profile ${name}`) ?? readBaseUrl(env.OPENAI_BASE_URL, 'OPENAI_BASE_URL');
  return { profile: name, model, baseUrl: baseUrl ?? OPENAI_URL, key, keyVariable: key_env };
}
