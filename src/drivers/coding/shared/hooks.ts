import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../../../system/shell-quote.js';
import { LineTail, parseRecord } from './line-tail.js';
import { writePrivate } from './run-files.js';

/** The fields that the CLIs' hooks share. */
export interface Hook {
  hook_event_name: string;
  session_id: string;
  transcript_path: string | null;
  /** Set when a subagent fired the hook. */
  agent_id: string;
  cwd: string;
  source: string;
  prompt: string;
}

/**
 * Carries hook events from the CLI to the host through files in the run's private folder: each event is a file, and a
 * log names them in order. That takes a shell and `cat`, about 2 ms, and the CLI never waits for the host.
 */
export class HookSpool {
  readonly folder: string;
  readonly #script: string;
  readonly #log: string;
  #tail: LineTail | undefined;

  /** `nestedMark` is a variable that the CLI sets for its commands, where a CLI started by one would load our hooks. */
  constructor(runDir: string, nestedMark?: string) {
    this.folder = join(runDir, 'hooks');
    this.#log = writePrivate(join(this.folder, 'log'), '');
    const event = `${shellQuote(this.folder)}/$$`;
    const ours = nestedMark ? `[ -z "$${nestedMark}" ] && ` : '';
    this.#script = writePrivate(
      join(this.folder, 'hook.sh'),
      `exec 2>/dev/null
${ours}command -p cat >${event} && echo $$ >>${shellQuote(this.#log)} || command -p cat >/dev/null
[ -z "$1" ] || command -p cat "$1"
exit 0
`,
    );
  }

  /** The hook's command line. */
  command(): string {
    return `/bin/sh ${shellQuote(this.#script)}`;
  }

  /** The same for a SessionStart hook that also adds text to the model's context. */
  commandAdding(additionalContext: string): string {
    const answer = { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext } };
    return `${this.command()} ${shellQuote(writePrivate(join(this.folder, 'context.json'), answer))}`;
  }

  watch(arrived: () => void): void {
    this.#tail = new LineTail(this.#log, arrived);
  }

  /** The events that arrived since the last call. */
  *read<Fields>(): Generator<Partial<Hook & Fields>> {
    for (const name of this.#tail?.read() ?? []) {
      if (/^\d+$/.test(name)) yield parseRecord<Hook & Fields>(take(join(this.folder, name)));
    }
  }

  close(): void {
    this.#tail?.close();
  }
}

function take(path: string): string {
  try {
    const text = readFileSync(path, 'utf8');
    rmSync(path);
    return text;
  } catch {
    return '';
  }
}
