import { basename } from 'node:path';
import { FIRST_AGENT_PORT } from '../model/agent.js';
import { DEFAULT_SSL } from '../model/config.js';
import type { Profile } from '../model/profile.js';
import { LONGEST_MODEL_TIMEOUT_MS, type ProfileFile } from './profile-file.js';

/** What a profile that extends nothing starts from. */
export function defaultProfile(name: string): Profile {
  return {
    name,
    command: '',
    args: [],
    env: {},
    driver: 'prompt',
    first_port: FIRST_AGENT_PORT,
    accept: null,
    executes: false,
    capabilities: [],
    instructions: null,
    restart: false,
    prompt_marks: false,
    idle_regex: null,
    busy_regex: null,
    dialog_regex: null,
    draft_regex: null,
    settle_ms: 350,
    one_line: null,
    from_file: null,
    interrupt_key: 'ctrl-c',
    model: '',
    base_url: null,
    key_env: 'OPENAI_API_KEY',
    concurrency: 4,
    memory: 20,
    timeout: LONGEST_MODEL_TIMEOUT_MS,
    output_routing: { enabled: false, anywhere: false, ignore_patterns: [], buffer_delay_ms: 100 },
    error_detection: { enabled: true, additional_patterns: [] },
    ssl: DEFAULT_SSL,
  };
}

/** Maps merge and lists replace, except for the two lists of patterns, which add up. */
export function extendProfile(base: Profile, { extends: _, ...own }: ProfileFile): Profile {
  const sameProgram = basename(own.command ?? base.command) === basename(base.command);
  return {
    ...base,
    // These describe one program: bash's arguments would keep another from starting.
    ...(sameProgram ? {} : { args: [], one_line: null, prompt_marks: false }),
    // A long message must not go round a new `one_line`.
    ...(sameProgram && own.one_line === undefined ? {} : { from_file: null }),
    ...own,
    env: { ...base.env, ...own.env },
    output_routing: {
      ...base.output_routing,
      ...own.output_routing,
      ignore_patterns: [...base.output_routing.ignore_patterns, ...(own.output_routing?.ignore_patterns ?? [])],
    },
    error_detection: {
      ...base.error_detection,
      ...own.error_detection,
      additional_patterns: [
        ...base.error_detection.additional_patterns,
        ...(own.error_detection?.additional_patterns ?? []),
      ],
    },
    ssl: { ...base.ssl, ...own.ssl },
  };
}
