import { Bot, CirclePause, Play, PowerOff, Square, Trash2 } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Agent } from '../../src/core/agent.js';
import type { AgentControls } from '../../src/core/dashboard-wire.js';
import { Composer } from '../parts/composer.js';
import { Button, Choice, Dialog } from '../parts/controls.js';
import { Status, TONES } from '../parts/marks.js';
import { Empty, Failure } from '../parts/notices.js';
import { useAction } from '../state/action.js';
import { at, post, remove } from '../state/api.js';
import { useReading } from '../state/reading.js';
import { go, route } from '../state/route.js';
import { addressOf, agents } from '../state/team.js';
import { LiveTerminal, ReadOnlyScreen } from '../terminal/panes.js';
import { words } from '../words/index.js';
import { AgentList } from './agent-list.js';
import { NeedsHere } from './needs.js';
import { DetailHeader, Split } from './split.js';
import { TaskList } from './task-list.js';

export function Agents(): VNode {
  const t = words();
  const { id } = route.value;
  const agent = agents.value?.find((one) => one.id === id);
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
  const { id, name, status, profile, unit, groups, cwd, queued, waitingFor } = agent;
  const path = at`/api/agents/${id}`;
  const local = agent.node === null;
  const stopped = status === 'stopped';
  const action = useAction();
  const [tab, setTab] = useState<'terminal' | 'messages'>('terminal');
  const [asked, setAsked] = useState<'stop' | 'remove'>();
  const { value: controls, error } = useReading<AgentControls>(local ? `${path}/controls` : null, {
    concerns: (event) => event.agent?.id === id,
  });

  // An agent that comes back on another port has another id.
  const start = async (): Promise<void> => {
    const started = await post<Agent>(`${path}/restart`);
    if (route.value.id === id) go('agents', started.id);
  };
  const confirmed = (): void => {
    setAsked(undefined);
    void action.run(() => (asked === 'stop' ? post(`${path}/stop`) : remove(path).then(() => go('agents'))));
  };

  const body = (): VNode | null => {
    if (local && !controls && !error) return null;
    if (tab === 'messages' || !controls?.terminal) return <TaskList agent={id} />;
    if (stopped) return <Empty icon={PowerOff} text={t.agentStopped} />;
    return controls.terminal === 'live' ? <LiveTerminal agent={agent} /> : <ReadOnlyScreen agent={agent} />;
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
            onClick={() => action.run(() => post(`${path}/interrupt`))}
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
      <div class="detail-body">{body()}</div>
      {(tab === 'messages' || controls?.terminal !== 'live') && (
        <NeedsHere where={({ kind, task }) => task?.to === name && kind !== 'message'} />
      )}
      <Composer place={`agent.${id}`} recipient={addressOf(agent)} />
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
