import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import { CATALOG } from '../drivers/catalog.js';
import type { Profile } from '../model/profile.js';
import { boolean, duration, type Environment, filledText, HIGHEST_PORT, integer, oneOf, pattern } from './scalars.js';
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

const lineWith = (what: string): z.ZodType<string> =>
  z.string().regex(/\{(?:json|shell)\}/, `must hold {json} or {shell}, which stands for ${what}`);

const errorPattern = z.strictObject({ pattern, code: filledText, severity: oneOf(['error', 'warning']).optional() });

/** Node's `fetch` waits no longer than this for a response to begin. */
export const LONGEST_MODEL_TIMEOUT_MS = 300_000;

// In capitals only, so that a key given in its place is refused and not shown in a later error.
const variable = z
  .string()
  .regex(/^[A-Z_][A-Z0-9_]*$/, 'takes the name of a variable, such as OPENAI_API_KEY, not a key');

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
      driver: oneOf(Object.keys(CATALOG)),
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
      one_line: clearable(lineWith('the message')),
      from_file: clearable(lineWith('the path')),
      interrupt_key: oneOf(['ctrl-c', 'esc']),
      model: filledText,
      base_url: clearable(z.string()),
      key_env: clearable(variable),
      concurrency: integer(1, 1000),
      memory: integer(0, 1000),
      timeout: duration.refine((ms) => ms >= 1 && ms <= LONGEST_MODEL_TIMEOUT_MS, 'must lie between 1ms and 5m'),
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
