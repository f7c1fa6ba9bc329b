import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { DRIVER_NAMES, type Profile } from '../core/profile.js';
import { boolean, type Environment, filledText, HIGHEST_PORT, integer, oneOf, pattern } from './scalars.js';
import { sslSection } from './ssl.js';

type Section = 'output_routing' | 'error_detection' | 'ssl';

/** What one file says. All of it may be left to the profile that it extends. */
export type ProfileFile = Partial<Omit<Profile, Section>> & { [Key in Section]?: Partial<Profile[Key]> } & {
  extends?: string;
};

const name = z
  .string()
  .regex(
    /^[\p{L}\p{M}\p{N}_.-]+$/u,
    'is part of an agent\'s id, so it takes letters, digits, "_", "-" and ".", and no spaces',
  );

const oneLine = z.string().regex(/\{(?:json|shell)\}/, 'must hold {json} or {shell}, which stands for the message');

const errorPattern = z.strictObject({ pattern, code: filledText, severity: oneOf(['error', 'warning']).optional() });

/** A quoted empty text takes back what the extended profile says. */
function clearable(schema: z.ZodType<string>): z.ZodType<string | null> {
  return z.preprocess((value) => (value === '' ? null : value), schema.nullable());
}

/** No shell has read a path in a file, so `~/` is expanded here. */
export function resolvePath(folder: string, path: string, env: Environment): string {
  return resolve(
    folder,
    path.replace(/^~(?=\/)/, () => env.HOME ?? homedir()),
  );
}

/** The schema of a profile in `folder`. It settles paths at once, before inheritance hides where they were written. */
export function profileFile(folder: string, env: Environment): z.ZodType<ProfileFile> {
  const expand = (text: string): string => text.replace(/\$\{PROFILE_DIR\}/g, () => folder);
  const word = z.string().transform(expand);
  const path = clearable(word.transform((text) => resolvePath(folder, text, env)));
  return z
    .strictObject({
      name,
      extends: filledText,
      command: filledText.transform(expand),
      args: z.array(word),
      env: z.record(z.string(), word),
      driver: oneOf(DRIVER_NAMES),
      first_port: integer(1, HIGHEST_PORT),
      accept: z.array(filledText),
      executes: boolean,
      capabilities: z.array(filledText),
      instructions: clearable(z.string()),
      restart: boolean,
      prompt_marks: boolean,
      idle_regex: clearable(pattern),
      busy_regex: clearable(pattern),
      dialog_regex: clearable(pattern),
      draft_regex: clearable(pattern),
      settle_ms: integer(0),
      one_line: clearable(oneLine),
      interrupt_key: oneOf(['ctrl-c', 'esc']),
      output_routing: z
        .strictObject({
          enabled: boolean,
          anywhere: boolean,
          ignore_patterns: z.array(pattern),
          buffer_delay_ms: integer(0),
        })
        .partial(),
      error_detection: z.strictObject({ enabled: boolean, additional_patterns: z.array(errorPattern) }).partial(),
      ssl: sslSection(path),
    } satisfies Record<keyof ProfileFile, z.ZodType>)
    .partial();
}
