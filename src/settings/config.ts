import { existsSync } from 'node:fs';
import { z } from 'zod';
import { type Config, DEFAULT_LIMITS, type Limits, LOG_LEVELS } from '../core/config.js';
import {
  boolean,
  duration,
  type Environment,
  filledText,
  HIGHEST_PORT,
  integer,
  oneOf,
  readVariable,
} from './scalars.js';
import { readYamlFile } from './yaml-file.js';

/** 0 is any free port. */
const port = integer(0, HIGHEST_PORT);
const logLevel = oneOf(LOG_LEVELS);

const limits = z.strictObject({
  message_bytes: integer(1),
  json_depth: integer(1),
  reply_bytes: integer(1),
  mailbox: integer(1),
  thread_hops: integer(1),
  thread_tasks: integer(1),
  thread_repeats: integer(1),
  context_chars: integer(0),
  retries: integer(0),
  retry_backoff: duration,
  rate_limit_pause: duration,
  long_hold: duration,
  retention: duration,
} satisfies Record<keyof Limits, z.ZodType<number>>);

const notify = z
  .union([z.string(), z.array(z.string())], { error: 'expected a shell command, or a list of words' })
  .transform((command) => {
    if (command.length === 0) return null;
    return typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
  });

const configFile = z
  .strictObject({
    port,
    host: filledText,
    auth: boolean,
    log: logLevel,
    notify,
    push_allow: z.array(filledText),
    limits: limits.partial(),
  })
  .partial();

/** The environment beats the file, which beats the defaults. The file need not exist. */
export function loadConfig(file: string, env: Environment): Config {
  const written = existsSync(file) ? readYamlFile(file, configFile) : {};
  return {
    port: readVariable(env, 'SYNAPSE_PORT', port) ?? written.port ?? null,
    host: written.host ?? '127.0.0.1',
    auth: readVariable(env, 'SYNAPSE_AUTH', boolean) ?? written.auth ?? true,
    log: readVariable(env, 'SYNAPSE_LOG', logLevel) ?? written.log ?? 'info',
    notify: written.notify ?? null,
    push_allow: written.push_allow ?? [],
    limits: { ...DEFAULT_LIMITS, ...written.limits },
  };
}
