import { taskWarning } from '../../core/task.js';
import type { Terminal } from '../../terminal/terminal.js';
import type { Account, Activity, Ending, Signals } from '../coding/cli.js';
import { failure } from '../coding/failures.js';
import { HookWitness } from '../coding/hook-witness.js';
import type { Hook, HookSpool } from '../coding/hooks.js';
import { ProgramStatus } from '../coding/program-status.js';
import { describeRequest, type ToolRequest } from '../coding/questions.js';
import { Recent } from '../coding/recent.js';
import type { RunContext } from '../terminal-driver.js';

export const HOOK_EVENTS = [
  'UserPromptSubmit',
  'MessageDisplay',
  'PermissionRequest',
  'PreCompact',
  'Stop',
  'StopFailure',
];

interface Fields extends ToolRequest {
  prompt_id: string;
  last_assistant_message: string;
  error: string;
  trigger: string;
  message_id: string;
  index: number;
  delta: string;
  background_tasks: unknown[];
}

interface Told {
  /** The pieces of each message, by their index: their hooks run side by side and arrive in any order. */
  messages: Map<string, string[]>;
  ending?: Ending;
  leftWorkRunning?: boolean;
}

/** Claude Code tells everything through hooks but an interruption, which only its status shows. */
export class ClaudeWitness extends HookWitness<Fields> {
  readonly #status: ProgramStatus;
  readonly #turns = new Recent<Told>(() => ({ messages: new Map() }));
  #current: Told | undefined;
  /** A prompt that came with the id of a finished turn. It runs next, under an id of its own. */
  #queued: string | null = null;
  /** Claude Code stays `working` while a background command runs, and a dev server never ends. */
  #onlyBackgroundWork = false;

  constructor(context: RunContext, spool: HookSpool, signals: Signals, terminal: Terminal) {
    super(context, spool, signals);
    this.#status = new ProgramStatus(terminal, ({ state, before, explained }) => {
      this.catchUp();
      const turn = this.#current;
      this.#onlyBackgroundWork = state === 'working' && explained && turn?.leftWorkRunning === true;
      // A turn that ran to its end reports `done` or `error`.
      if (turn && state === 'idle' && before !== 'idle') turn.ending ??= { outcome: 'canceled', reply: '' };
    });
  }

  activity(): Activity | null {
    return this.#onlyBackgroundWork ? 'idle' : this.#status.activity;
  }

  account(key: string): Account {
    const { messages, ending } = this.#turns.of(key);
    const said = [...messages.values()].map((pieces) => pieces.join(''));
    // Stop has the last message whole, while its last pieces may still be on their way.
    if (ending?.outcome === 'answered' && ending.reply.startsWith(said.at(-1)?.trim() ?? '')) said.pop();
    return { said, ending };
  }

  protected hear(hook: Partial<Hook & Fields>): void {
    const { hook_event_name: event, prompt_id: key, last_assistant_message: reply = '' } = hook;
    if (event === 'PermissionRequest') this.signals.asks(describeRequest(hook));
    else if (event === 'PreCompact' && hook.trigger === 'auto') {
      this.signals.warns(taskWarning('CONTEXT_OVERFLOW', 'The context was full, and Claude Code compacted it.'));
    } else if (key === undefined) return;
    else if (event === 'UserPromptSubmit') this.#prompted(key, hook.prompt ?? '');
    else if (event === 'Stop') {
      const told = this.#told(key);
      told.ending = { outcome: 'answered', reply };
      told.leftWorkRunning = Boolean(hook.background_tasks?.length);
    } else if (event === 'StopFailure') this.#told(key).ending = failure(reply, hook.error);
    else if (event === 'MessageDisplay') {
      const { messages } = this.#told(key);
      const pieces = messages.get(hook.message_id ?? '') ?? [];
      pieces[hook.index ?? pieces.length] = hook.delta ?? '';
      messages.set(hook.message_id ?? '', pieces);
    }
  }

  #prompted(key: string, prompt: string): void {
    const told = this.#turns.of(key);
    if (told.ending) this.#queued = prompt;
    else {
      this.#current = told;
      this.signals.turn(key, prompt);
    }
  }

  /** A queued prompt's turn has no UserPromptSubmit of its own: a new id is the only sign of it. */
  #told(key: string): Told {
    if (!this.#turns.has(key)) {
      this.#current = this.#turns.of(key);
      this.signals.turn(key, this.#queued);
      this.#queued = null;
    }
    return this.#turns.of(key);
  }
}
