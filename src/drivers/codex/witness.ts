import { taskWarning } from '../../core/task.js';
import type { Terminal } from '../../terminal/terminal.js';
import type { Account, Activity, Signals } from '../coding/cli.js';
import { CANCELED } from '../coding/endings.js';
import { failure } from '../coding/failures.js';
import { HookWitness } from '../coding/hook-witness.js';
import type { Hook, HookSpool } from '../coding/hooks.js';
import { parseRecord } from '../coding/line-tail.js';
import { ProgramStatus } from '../coding/program-status.js';
import { Recent } from '../coding/recent.js';
import { readRequest, type ToolRequest } from '../coding/requests.js';
import type { RunContext } from '../terminal-driver.js';

export const HOOK_EVENTS = ['UserPromptSubmit', 'PermissionRequest', 'Stop'];

interface Fields extends ToolRequest {
  turn_id: string;
  last_assistant_message: string | null;
}

interface RolloutEvent {
  type?: string;
  turn_id?: string;
  item?: { type?: string; content?: { text?: string }[] };
  last_agent_message?: string | null;
  error?: { message?: string; codex_error_info?: unknown };
}

/** No hook fires when a turn of Codex fails, so endings come from its transcript, the rollout. */
export class CodexWitness extends HookWitness<Fields> {
  readonly #status: ProgramStatus;
  readonly #turns = new Recent<Account>(() => ({ said: [] }));
  #current: string | undefined;

  constructor(context: RunContext, spool: HookSpool, signals: Signals, terminal: Terminal) {
    super(context, spool, signals);
    this.#status = new ProgramStatus(terminal);
  }

  activity(): Activity | null {
    return this.#status.activity;
  }

  account(key: string): Account {
    return this.#turns.of(key);
  }

  protected hear(hook: Partial<Hook & Fields>): void {
    const { hook_event_name: event, turn_id: key } = hook;
    if (event === 'PermissionRequest') this.signals.asks(readRequest(hook));
    else if (hook.source === 'compact') {
      this.signals.warns(taskWarning('CONTEXT_OVERFLOW', 'The context was full, and Codex compacted it.'));
    } else if (key !== undefined) {
      this.follow(hook.transcript_path);
      if (event === 'UserPromptSubmit' || key !== this.#current) this.signals.turn(key, hook.prompt ?? null);
      this.#current = key;
      if (event === 'Stop')
        this.account(key).ending = { outcome: 'answered', reply: hook.last_assistant_message ?? '' };
    }
  }

  protected override note(line: string): void {
    // Most of a rollout is the model's input, which is not worth parsing.
    if (!line.includes('"event_msg"')) return;
    const {
      type,
      turn_id: key,
      item,
      error,
      last_agent_message,
    } = parseRecord<{ payload: RolloutEvent }>(line).payload ?? {};
    if (key === undefined) return;
    if (type === 'item_completed' && item?.type === 'AgentMessage') {
      this.account(key).said.push((item.content ?? []).map((part) => part.text ?? '').join(''));
    } else if (type === 'turn_aborted') this.account(key).ending = CANCELED;
    else if (type === 'task_complete') {
      this.account(key).ending = error
        ? failure(error.message ?? '', JSON.stringify(error.codex_error_info))
        : { outcome: 'answered', reply: last_agent_message ?? '' };
    }
  }
}
