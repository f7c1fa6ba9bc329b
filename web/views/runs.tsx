import { MessagesSquare, Workflow } from 'lucide-preact';
import type { VNode } from 'preact';
import type { RunStep, RunSummary } from '../../src/protocol/workflow.js';
import { Status, TaskStatus, TONES } from '../parts/marks.js';
import { Command, Empty, Failure } from '../parts/notices.js';
import { firstLine } from '../parts/text.js';
import { duration, Time } from '../parts/time.js';
import { VirtualList } from '../parts/virtual-list.js';
import { explain } from '../state/action.js';
import { call } from '../state/api.js';
import { shownName } from '../state/names.js';
import { pagesOf, usePagedList } from '../state/paged-list.js';
import { useReading } from '../state/reading.js';
import { hrefOf, route } from '../state/route.js';
import { words } from '../words/index.js';
import { NeedsHere } from './needs.js';
import { DetailHeader, Split } from './split.js';

// The end of a run, or of its process, is no event.
const LOOK_MS = 2000;

export function Runs(): VNode {
  const t = words();
  const { id } = route.value;
  const list = usePagedList<RunSummary>({
    ...pagesOf('GET /api/runs', 'runs', {}),
    one: (id) => call('GET /api/runs/:id', { id }),
    changed: ({ task }) => (task?.type ? task.threadId : undefined),
    everyMs: LOOK_MS,
  });
  if (list.items.value?.length === 0) {
    return (
      <Empty icon={Workflow} title={t.noRuns} text={t.noRunsHow}>
        <Command text="synapse run workflow.yaml" />
      </Empty>
    );
  }
  const row = (run: RunSummary): VNode => (
    <a class="row" href={hrefOf('runs', run.id)} aria-current={id === run.id}>
      <span class="lines">
        <span class="line">
          <b class="clip grow">{run.name}</b>
          <Time at={run.startedAt} />
        </span>
        <span class="line">
          <span class="clip muted">{Object.values(run.inputs).join(', ') || t.steps(run.plan.flat().length)}</span>
          <Status tone={TONES[run.state]} label={t.runStates[run.state]} />
        </span>
      </span>
    </a>
  );
  const runs = (
    <section class="panel" aria-labelledby="runs-title">
      <header>
        <h2 id="runs-title">{t.views.runs}</h2>
      </header>
      <VirtualList list={list} label={t.views.runs} rowRem={4} row={row} empty={null} />
    </section>
  );
  return (
    <Split list={runs}>
      {id === undefined ? <Empty icon={Workflow} text={t.chooseRun} /> : <Run key={id} id={id} />}
    </Split>
  );
}

function Run({ id }: { id: string }): VNode | null {
  const t = words();
  const { value: run, error } = useReading(
    'GET /api/runs/:id',
    { id },
    {
      concerns: ({ task }) => task?.threadId === id,
      everyMs: LOOK_MS,
    },
  );
  if (!run) return error ? <Empty icon={Workflow} text={explain(error)} /> : null;
  const roundsOf = (step: string): RunStep[] => run.steps.filter((one) => one.step === step);
  return (
    <>
      <DetailHeader
        title={run.name}
        facts={
          <>
            <Status tone={TONES[run.state]} label={t.runStates[run.state]} />
            {run.finishedAt && <span>{duration(run.startedAt, run.finishedAt)}</span>}
            <span class="clip">{run.file}</span>
          </>
        }
      >
        <a class="button" href={hrefOf('threads', id)}>
          <MessagesSquare size={15} />
          {t.openThread}
        </a>
      </DetailHeader>
      <NeedsHere where={({ task }) => task?.threadId === id} />
      <div class="scroller run">
        <Failure text={run.error ?? undefined} />
        {(run.state === 'failed' || run.state === 'interrupted') && (
          <p>
            {t.resumeRun} <Command text={`synapse run --resume ${id}`} />
          </p>
        )}
        <Fields fields={run.inputs} />
        <ol class="stages">
          {run.plan.map((stage) => {
            const states = stage.flatMap((step) => roundsOf(step).at(-1)?.state ?? []);
            const state = states.find((one) => one !== 'completed') ?? states[0];
            return (
              <li key={stage.join()} class={state && TONES[state]}>
                {stage.map((step) => (
                  <Step key={step} runId={id} name={step} rounds={roundsOf(step)} />
                ))}
              </li>
            );
          })}
        </ol>
      </div>
    </>
  );
}

function Step({ runId, name, rounds }: { runId: string; name: string; rounds: RunStep[] }): VNode {
  const t = words();
  return (
    <div class="step">
      <div class="line">
        <h3>{name}</h3>
        {rounds.length === 0 && <Status tone="neutral" label={t.notStarted} />}
      </div>
      {rounds.map(({ type, round, state, to, agentId, taskId, reply, result, error, startedAt, finishedAt }) => (
        <a key={`${type} ${round}`} class="row round" href={hrefOf('threads', runId, taskId ?? undefined)}>
          <span class="lines">
            <span class="line">
              <b>{shownName({ name: to ?? '', id: agentId })}</b>
              <span class="muted">{type === 'ESCALATION' ? t.escalation : t.round(round)}</span>
              {finishedAt && <span class="muted">{duration(startedAt, finishedAt)}</span>}
              <TaskStatus state={state} />
            </span>
            {error && <span class="outcome failed">{`${error.code}: ${error.message}`}</span>}
            {Object.keys(result).length > 0 ? <Fields fields={result} /> : <span class="clip">{firstLine(reply)}</span>}
          </span>
        </a>
      ))}
    </div>
  );
}

function Fields({ fields }: { fields: Record<string, unknown> }): VNode {
  return (
    <span class="values">
      {Object.entries(fields).map(([name, value]) => (
        <span key={name}>
          <span class="muted">{name}</span> {firstLine(String(value))}
        </span>
      ))}
    </span>
  );
}
