import { MessagesSquare } from 'lucide-preact';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Need } from '../../src/protocol/dashboard.js';
import { Composer } from '../parts/composer.js';
import { Button, Choice } from '../parts/controls.js';
import { Status, TaskStatus } from '../parts/marks.js';
import { Empty, Failure } from '../parts/notices.js';
import { firstLine } from '../parts/text.js';
import { explain, useAction } from '../state/action.js';
import { call } from '../state/api.js';
import { partiesOf, shownNames } from '../state/names.js';
import { tasksWhere, usePagedList } from '../state/paged-list.js';
import { useReading } from '../state/reading.js';
import { route } from '../state/route.js';
import { needs } from '../state/team.js';
import type { Words } from '../words/en.js';
import { words } from '../words/index.js';
import { Conversation } from './conversation.js';
import { Diagram } from './diagram.js';
import { NeedsHere } from './needs.js';
import { DetailHeader } from './split.js';
import { agentsOf, destinationOf } from './thread-destination.js';
import { timelineOf } from './timeline.js';

const PAGE = 100;
// The view follows new messages while it is this near the end.
const NEAR_END_PX = 60;

export function Thread({ id }: { id: string }): VNode {
  const t = words();
  const action = useAction();
  const [view, setView] = useState<keyof Words['threadViews']>('conversation');
  const { value: summary, error } = useReading(
    'GET /api/threads/:thread',
    { thread: id },
    {
      concerns: ({ task, threadId }) => (task?.threadId ?? threadId) === id,
    },
  );
  const list = usePagedList(tasksWhere({ thread: id, limit: PAGE }));
  const tasks = list.items.value;
  const entries = useMemo(() => timelineOf(tasks ?? []), [tasks]);

  const scroller = useRef<HTMLElement>(null);
  const atEnd = useRef(true);
  const sought = route.value.task;
  const shown = useRef<string>(undefined);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !tasks) return;
    if (sought !== shown.current && sought !== undefined) {
      const found = element.querySelector('.sought');
      if (!found && list.next.value !== null) return void list.extend();
      shown.current = sought;
      found?.scrollIntoView({ block: 'start' });
      atEnd.current = isNearEnd(element);
    } else if (atEnd.current) element.scrollTop = element.scrollHeight;
  });

  if (error) return <Empty icon={MessagesSquare} text={explain(error)} />;
  const isHere = ({ task }: Need): boolean => task?.threadId === id;
  const needsHere = needs.value?.needs.filter(isHere);
  const reminded = needsHere?.some(({ kind }) => kind === 'halted');
  return (
    <>
      <DetailHeader
        title={summary ? firstLine(summary.title) : t.loading}
        facts={
          summary && (
            <>
              {summary.halted ? <Status tone="calling" label={t.halted} /> : <TaskStatus state={summary.state} />}
              <span>{t.tasks(summary.tasks)}</span>
              <span class="clip">{shownNames(partiesOf(summary))}</span>
            </>
          )
        }
      >
        {summary?.halted && !reminded && (
          <Button
            label={t.resume}
            onClick={() => action.run(() => call('POST /api/threads/:thread/resume', { thread: id }))}
          />
        )}
        <Choice label={t.show} options={t.threadViews} value={view} onChange={setView} />
      </DetailHeader>
      <Failure text={action.failure} />
      <NeedsHere where={isHere} />
      <section
        class="scroller thread"
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        tabIndex={0}
        aria-label={t.threadViews[view]}
        onScroll={({ currentTarget }) => (atEnd.current = isNearEnd(currentTarget))}
      >
        {list.next.value !== null && <Button label={t.earlier} onClick={list.extend} />}
        {view === 'diagram' ? (
          <Diagram entries={entries} onOpen={() => setView('conversation')} />
        ) : (
          <Conversation entries={entries} known={tasks ?? []} plain={view === 'source'} />
        )}
      </section>
      <Composer
        place={`thread.${id}`}
        threadId={id}
        destination={tasks && needsHere && destinationOf(tasks, needsHere)}
        own={agentsOf(tasks ?? [])}
        takesKeys
        onSent={() => (atEnd.current = true)}
      />
    </>
  );
}

function isNearEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): boolean {
  return scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
}
