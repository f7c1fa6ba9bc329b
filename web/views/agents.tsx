import { Bot, CirclePause, Play, PowerOff, Square, Trash2 } from 'lucide-preact';
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Agent } from '../../src/model/agent.js';
import { Composer } from '../parts/composer.js';
import { Button, Choice, Dialog } from '../parts/controls.js';
import { Status, TONES } from '../parts/marks.js';
import { Empty, Failure } from '../parts/notices.js';
import { useAction } from '../state/action.js';
import { call } from '../state/api.js';
import { shownName } from '../state/names.js';
import { useReading } from '../state/reading.js';
import { go, route } from '../state/route.js';
import { agents, agentWithId } from '../state/team.js';
import { openOnceStarted, takeKeys } from '../state/typing.js';
import { LiveTerminal, ReadOnlyScreen } from '../terminal/panes.js';
import { words } from '../words/index.js';
import { AgentList } from './agent-list.js';
import { NeedsHere } from './needs.js';
import { DetailHeader, Split } from './split.js';
import { TaskList } from './task-list.js';

export function Agents(): VNode {
  const t = words();
  const { id } = route.value;
  const agent = agentWithId(id);
  return (
    <Split list={<AgentList />}>
      {agent ? (
        <AgentDetail key={id} agent={agent} />
      ) : (
        agents.value && <Empty icon={Bot} text={id === undefined ? t.chooseAgent : t.noSuchAgent} />
      )}
    </Split>
  );
}

function AgentDetail({ agent }: { agent: Agent }): VNode {
  const t = words();
  const name = shownName(agent);
  const { id, status, profile, unit, groups, cwd, queued, waitingFor } = agent;
  const named = { agent: id };
  const local = agent.node === null;
  const stopped = status === 'stopped';
  const action = useAction();
  const [tab, setTab] = useState<'terminal' | 'messages'>('terminal');
  const [asked, setAsked] = useState<'stop' | 'remove'>();
  const { value: controls, error } = useReading('GET /api/agents/:agent/controls', local ? named : null, {
    concerns: (event) => event.agent?.id === id,
  });

  // An agent that comes back on another port has another id.
  const start = (): Promise<void> =>
    openOnceStarted(call('POST /api/agents/:agent/restart', named), () => route.value.id === id);
  const confirmed = (): void => {
    setAsked(undefined);
    void action.run(() =>
      asked === 'stop'
        ? call('POST /api/agents/:agent/stop', named)
        : call('DELETE /api/agents/:agent', named).then(() => go('agents')),
    );
  };

  const known = !local || controls !== undefined || error !== undefined;
  const shown = tab === 'messages' || !controls?.terminal ? 'messages' : stopped ? 'stopped' : controls.terminal;
  // What is typed at the terminal of a stopped agent goes nowhere: its next run would take it for a command.
  useLayoutEffect(() => (shown === 'stopped' ? takeKeys(() => {}) : undefined), [shown]);
  const body = (): VNode | null => {
    if (!known) return null;
    if (shown === 'messages') return <TaskList agent={id} />;
    if (shown === 'stopped') return <Empty icon={PowerOff} text={t.agentStopped} />;
    if (shown === 'screen') return <ReadOnlyScreen agent={agent} />;
    return <LiveTerminal agent={agent} onShowPrompt={() => setTab('messages')} />;
  };

  return (
    <>
      <DetailHeader
        title={name}
        facts={
          <>
            <Status tone={TONES[status]} label={t.statuses[status]} />
            {queued > 0 && <span>{t.queued(queued)}</span>}
            {waitingFor && status !== 'busy' && <span>{t.waitingFor(waitingFor)}</span>}
            <span>{[profile, unit, ...groups].filter(Boolean).join(' · ')}</span>
            <span class="clip" title={cwd}>
              {cwd}
            </span>
          </>
        }
      >
        {controls?.terminal && (
          <Choice
            label={t.show}
            options={{ terminal: t.terminal, messages: t.messages }}
            value={tab}
            onChange={setTab}
          />
        )}
        {local && (status === 'busy' || agent.taskId) && (
          <Button
            label={t.interrupt}
            icon={CirclePause}
            busy={action.busy}
            onClick={() => action.run(() => call('POST /api/agents/:agent/interrupt', named))}
          />
        )}
        {local && !stopped && (
          <Button label={t.stop} icon={Square} busy={action.busy} onClick={() => setAsked('stop')} />
        )}
        {stopped && controls?.restart && (
          <Button label={t.start} icon={Play} tone="primary" busy={action.busy} onClick={() => action.run(start)} />
        )}
        {stopped && <Button label={t.remove} icon={Trash2} onClick={() => setAsked('remove')} />}
      </DetailHeader>
      <Failure text={action.failure} />
      {known && shown !== 'live' && (
        <NeedsHere where={(need) => ('agent' in need ? need.agent.id : need.task.agentId) === id} />
      )}
      <div class="detail-body">{body()}</div>
      <Composer
        place={`agent.${id}`}
        destination={{ key: id, agents: [agent] }}
        own={[agent]}
        takesKeys={known && (shown === 'messages' || shown === 'screen')}
      />
      {asked && (
        <Dialog title={t[`${asked}Title`](name)} onClose={() => setAsked(undefined)}>
          <p class="muted">{t[`${asked}Effect`]}</p>
          <div class="actions">
            <Button label={t.cancel} onClick={() => setAsked(undefined)} />
            <Button label={t[asked]} tone="danger" onClick={confirmed} />
          </div>
        </Dialog>
      )}
    </>
  );
}
