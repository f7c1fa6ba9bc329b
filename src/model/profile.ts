import type { Severity } from './task.js';

export interface ErrorPattern {
  pattern: string;
  code: string;
  severity?: Severity;
}

/** How to run one kind of agent, with `extends`, the defaults and the environment applied. The keys are the file's. */
export interface Profile {
  name: string;
  /** Empty for a model worker. */
  command: string;
  args: string[];
  env: Record<string, string>;
  /** Its entry in drivers/catalog.ts. */
  driver: string;
  /** Where the search for a free port starts. */
  first_port: number;
  /** Who may send besides the owner. Null is everyone, or nobody when the agent `executes`. */
  accept: string[] | null;
  /** The program runs whatever it is sent, so it never gets a notice either. */
  executes: boolean;
  capabilities: string[];
  /** Its role, added to the system instructions of a coding CLI or a model. */
  instructions: string | null;
  /** Start the program again when it crashes. */
  restart: boolean;
  /** The program marks its prompt with OSC 133. An `idle_regex` takes precedence. */
  prompt_marks: boolean;
  idle_regex: string | null;
  busy_regex: string | null;
  dialog_regex: string | null;
  draft_regex: string | null;
  /** How long the screen must be still before `idle_regex` is believed. */
  settle_ms: number;
  /** Makes any message one complete line of input: `{json}` or `{shell}` stands for it, quoted. */
  one_line: string | null;
  /** Takes the place of `one_line` for a long message. The placeholder stands for the path of a file that holds it. */
  from_file: string | null;
  interrupt_key: 'ctrl-c' | 'esc';
  /** What the API calls the model. Empty for any other driver. */
  model: string;
  /** Null is OPENAI_BASE_URL, or else OpenAI's. */
  base_url: string | null;
  /** The variable that holds the API key. Null for a server that needs none. */
  key_env: string | null;
  /** How many tasks a model worker takes at once. */
  concurrency: number;
  /** How many exchanges of each thread it remembers. */
  memory: number;
  /** Milliseconds that one request to the model may take. */
  timeout: number;
  output_routing: { enabled: boolean; anywhere: boolean; ignore_patterns: string[]; buffer_delay_ms: number };
  error_detection: { enabled: boolean; additional_patterns: ErrorPattern[] };
  ssl: {
    enabled: boolean;
    auto_generate: boolean;
    cert_file: string | null;
    key_file: string | null;
    ca_file: string | null;
    verify_client: boolean;
  };
}

/** A word with a slash or a YAML ending is a path. Any other is a name. */
export function isProfilePath(word: string): boolean {
  return /\/|\.ya?ml$/i.test(word);
}

/** Its prompt never leaves the screen, so the cursor says nothing. */
export function isFullScreen({ busy_regex, draft_regex }: Profile): boolean {
  return busy_regex !== null || draft_regex !== null;
}

/** Its program reads messages as shell commands. */
export function isForShell({ one_line }: Profile): boolean {
  return one_line?.includes('{shell}') ?? false;
}
