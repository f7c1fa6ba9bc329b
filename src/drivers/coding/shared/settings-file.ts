import { readFileSync } from 'node:fs';
import type { ZodMiniType } from 'zod/mini';

/** Reads a CLI's own settings. A file that is missing or invalid is undefined: the CLI passes over it or says so itself. */
export function readSettings<Settings>(
  path: string,
  parse: (text: string) => unknown,
  schema: ZodMiniType<Settings>,
): Settings | undefined {
  try {
    return schema.parse(parse(new TextDecoder().decode(readFileSync(path))));
  } catch {
    return undefined;
  }
}
