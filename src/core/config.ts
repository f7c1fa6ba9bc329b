import type { Profile } from './profile.js';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

/** Durations are in milliseconds here; the file spells them `30s`. */
export interface Limits {
  message_bytes: number;
  json_depth: number;
  reply_bytes: number;
  mailbox: number;
  thread_hops: number;
  thread_tasks: number;
  /** How often one sender may say the same thing to one agent in a thread. */
  thread_repeats: number;
  /** How much of the speaker's reply travels with a mention. */
  context_chars: number;
  retries: number;
  /** The wait before the first retry. It doubles each time. */
  retry_backoff: number;
  /** The first pause after a rate limit that names no reset. It doubles while the limit lasts. */
  rate_limit_pause: number;
  /** How long a message may wait for a person before they are told. */
  long_hold: number;
  /** How long finished tasks and events are kept. */
  retention: number;
}

/** `config.yaml`, with the defaults and the environment applied. */
export interface Config {
  /** Null is 8090, or any free port when that one is taken. */
  port: number | null;
  host: string;
  auth: boolean;
  log: (typeof LOG_LEVELS)[number];
  /** A command and its arguments, run for each message to the person. */
  notify: string[] | null;
  /** Private host names, addresses and ranges that push notifications may go to. */
  push_allow: string[];
  limits: Limits;
}

export const DEFAULT_LIMITS: Limits = {
  message_bytes: 1024 * 1024,
  json_depth: 64,
  reply_bytes: 8 * 1024 * 1024,
  mailbox: 10_000,
  thread_hops: 20,
  thread_tasks: 200,
  thread_repeats: 3,
  context_chars: 4000,
  retries: 3,
  retry_backoff: 1000,
  rate_limit_pause: 10_000,
  long_hold: 120_000,
  retention: 30 * 86_400_000,
};

export type Ssl = Profile['ssl'];

export const DEFAULT_SSL: Ssl = {
  enabled: false,
  auto_generate: true,
  cert_file: null,
  key_file: null,
  ca_file: null,
  verify_client: false,
};
