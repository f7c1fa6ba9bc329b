import { ArrowRight, User, Zap } from 'lucide-preact';
import type { VNode } from 'preact';
import { type AgentStatus, HUMAN, SYSTEM } from '../../src/model/agent.js';
import type { TaskState } from '../../src/model/task.js';
import type { RunSummary } from '../../src/protocol/workflow.js';
import { type Party, shownName, shownNames } from '../state/names.js';
import { words } from '../words/index.js';

export type Tone = 'neutral' | 'active' | 'calling' | 'good' | 'bad';

export const TONES: Record<AgentStatus | TaskState | RunSummary['state'], Tone> = {
  starting: 'active',
  idle: 'good',
  busy: 'active',
  waiting: 'calling',
  stopped: 'neutral',
  submitted: 'neutral',
  working: 'active',
  'input-required': 'calling',
  completed: 'good',
  failed: 'bad',
  canceled: 'neutral',
  rejected: 'bad',
  running: 'active',
  interrupted: 'calling',
};

export function Status({ tone, label }: { tone: Tone; label: string }): VNode {
  return <span class={`status ${tone}`}>{label}</span>;
}

export function TaskStatus({ state }: { state: TaskState }): VNode {
  return <Status tone={TONES[state]} label={words().states[state]} />;
}

/** A name always has the same colour. */
export function Avatar({ name }: { name: string }): VNode {
  const Icon = name === HUMAN ? User : name === SYSTEM ? Zap : undefined;
  const letters = [...name.slice(name.lastIndexOf('/') + 1)];
  const hue = letters.reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 360, 7);
  return (
    <span class={Icon ? 'avatar plain' : 'avatar'} style={{ '--hue': hue }} aria-hidden="true">
      {Icon ? <Icon size={15} /> : initials(letters)}
    </span>
  );
}

/** Two letters, since claude and codex share their first. One wide character fills the room. */
function initials([first = '', ...rest]: string[]): string {
  const second =
    /^\w$/.test(first) && (rest.findLast((one) => /\d/.test(one)) ?? rest.find((one) => /[a-z]/i.test(one)));
  return first.toUpperCase() + (second || '');
}

export function FromTo({ from, to }: { from: Party; to: Party[] }): VNode {
  return (
    <span class="from-to">
      <b>{shownName(from)}</b>
      {to.length > 0 && (
        <>
          <ArrowRight size={13} role="img" aria-hidden={false} aria-label={words().to} />
          <b>{shownNames(to)}</b>
        </>
      )}
    </span>
  );
}
