import { z } from 'zod';
import type { Profile } from '../model/profile.js';
import { boolean } from './scalars.js';

/** The `ssl` keys of a profile and of config.yaml. `path` reads the name of a file. */
export function sslSection(path: z.ZodType<string | null>): z.ZodType<Partial<Profile['ssl']>> {
  return z
    .strictObject({
      enabled: boolean,
      auto_generate: boolean,
      cert_file: path,
      key_file: path,
      ca_file: path,
      verify_client: boolean,
    })
    .partial();
}
