import '@xterm/xterm/css/xterm.css';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Agent } from '../../src/model/agent.js';
import { Button } from '../parts/controls.js';
import { shownName } from '../state/names.js';
import { useReading } from '../state/reading.js';
import { agentWithId } from '../state/team.js';
import { words } from '../words/index.js';

const SCREEN_MS = 500;

/** A program's dialog may cut what it asks. `onShowPrompt` leads to the card, which does not. */
export function LiveTerminal({ agent, onShowPrompt }: { agent: Agent; onShowPrompt(): void }): VNode {
  const t = words();
  const screen = useRef<HTMLDivElement>(null);
  const hint = useRef<HTMLParagraphElement>(null);
  const [state, setState] = useState<'connecting' | 'live' | 'failed'>('connecting');
  useEffect(() => {
    // xterm.js is larger than all the rest of the page.
    const attaching = import('./attach.js').then(
      ({ attach }) =>
        screen.current &&
        attach(screen.current, {
          agentId: agent.id,
          label: t.terminalOf(shownName(agent)),
          asks: () => agentWithId(agent.id)?.status === 'waiting',
          onConnected: (connected) => setState(connected ? 'live' : 'connecting'),
          onLeave: () => hint.current?.focus(),
        }),
      () => setState('failed'),
    );
    return () => void attaching.then((detach) => detach?.());
  }, [agent.id]);
  const live = agent.status === 'waiting' ? t.terminalAsks : t.terminalHint;
  return (
    <div class={`terminal-pane ${state}`}>
      <div class="terminal-screen" ref={screen} />
      <p ref={hint} tabIndex={-1}>
        <span class="clip">{{ connecting: t.connection.connecting, live, failed: t.terminalFailed }[state]}</span>
        {agent.prompt && <Button label={t.showPrompt} tone="quiet" onClick={onShowPrompt} />}
      </p>
    </div>
  );
}

export function ReadOnlyScreen({ agent }: { agent: Agent }): VNode {
  const { value } = useReading('GET /api/agents/:agent/screen', { agent: agent.id }, { everyMs: SCREEN_MS });
  return (
    <div class="terminal-pane live">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <pre class="terminal-screen" tabIndex={0}>
        {value?.screen}
      </pre>
      <p>{words().screenHint}</p>
    </div>
  );
}
