import type { VNode } from 'preact';
import type { Agent } from '../../src/model/agent.js';
import { HIDDEN, visible } from '../../src/model/visible.js';
import { Preformatted } from '../parts/markdown.js';
import { useReading } from '../state/reading.js';
import { words } from '../words/index.js';

const SCREEN_LINES = 14;
const SCREEN_MS = 1000;
const HIDDEN_RUN = new RegExp(`((?:${HIDDEN.source})+)`, 'u');

/** The whole of what is asked for. Characters that would hide or reorder a part of it are spelled out, and marked. */
export function Request({ text }: { text: string }): VNode {
  return (
    <div class="request">
      <Preformatted text={text} wraps>
        {text.split(HIDDEN_RUN).map((part, index) => (index % 2 ? <mark>{visible(part)}</mark> : part))}
      </Preformatted>
    </div>
  );
}

/** A dialog that only the terminal answers is known only by the screen. */
export function ScreenEnd({ agent }: { agent: Agent }): VNode {
  const { value } = useReading('GET /api/agents/:agent/screen', { agent: agent.id }, { everyMs: SCREEN_MS });
  const lines = value?.screen.split('\n').filter((line) => /[^\s\u2500-\u257f]/.test(line)) ?? [words().loading];
  const end = lines.length > SCREEN_LINES ? ['…', ...lines.slice(-SCREEN_LINES)] : lines;
  return <Preformatted text={end.join('\n')} wraps />;
}
