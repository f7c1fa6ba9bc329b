import { signal } from '@preact/signals';
import { CircleCheck, MessagesSquare, Search, SearchX } from 'lucide-preact';
import type { ComponentChild, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { nameKey } from '../../src/model/agent.js';
import type { SearchMatch, ThreadSummary } from '../../src/protocol/dashboard.js';
import { Choice } from '../parts/controls.js';
import { FromTo, Status, TaskStatus } from '../parts/marks.js';
import { Empty } from '../parts/notices.js';
import { firstLine } from '../parts/text.js';
import { Time } from '../parts/time.js';
import { VirtualList } from '../parts/virtual-list.js';
import { call } from '../state/api.js';
import { partiesOf, recipientOf, senderOf, shownNames } from '../state/names.js';
import { pagesOf, usePagedList } from '../state/paged-list.js';
import { hrefOf, route } from '../state/route.js';
import { words } from '../words/index.js';
import { Split } from './split.js';
import { NoMessages, TaskList } from './task-list.js';
import { Thread } from './thread.js';

const TYPING_MS = 200;
const LONGEST_QUERY = 200;

/** These outlast a visit to another view. */
const query = signal('');
const filter = signal<'all' | 'failed'>('all');

export function Threads(): VNode {
  const { id } = route.value;
  return (
    <Split list={<History />}>
      {id === undefined ? <Empty icon={MessagesSquare} text={words().chooseThread} /> : <Thread key={id} id={id} />}
    </Split>
  );
}

function History(): VNode {
  const t = words();
  const [sought, setSought] = useState(query.value.trim());
  useEffect(() => {
    const timer = setTimeout(setSought, TYPING_MS, query.value.trim());
    return () => clearTimeout(timer);
  }, [query.value]);
  return (
    <section class="panel" aria-label={t.views.threads}>
      <header>
        <label class="search">
          <Search size={15} />
          <input
            type="search"
            value={query.value}
            maxLength={LONGEST_QUERY}
            aria-label={t.search}
            placeholder={t.search}
            onInput={(event) => (query.value = event.currentTarget.value)}
          />
        </label>
        {!sought && (
          <Choice label={t.show} options={t.filters} value={filter.value} onChange={(one) => (filter.value = one)} />
        )}
      </header>
      {sought ? (
        <Matches key={sought} sought={sought} />
      ) : filter.value === 'failed' ? (
        <TaskList state="failed" empty={<Empty icon={CircleCheck} title={t.noFailures} />} />
      ) : (
        <AllThreads />
      )}
    </section>
  );
}

function AllThreads(): VNode {
  const t = words();
  const list = usePagedList({
    ...pagesOf('GET /api/threads', 'threads', {}),
    one: (thread) => call('GET /api/threads/:thread', { thread }),
    changed: ({ task, threadId }) => task?.threadId ?? threadId,
  });
  const row = ({ id, title, state, halted, updatedAt, ...parties }: ThreadSummary): VNode => (
    <a class="row" href={hrefOf('threads', id)} aria-current={route.value.id === id}>
      <span class="lines">
        <span class="line">
          <b class="clip grow">{firstLine(title)}</b>
          <Time at={updatedAt} />
        </span>
        <span class="line">
          <span class="clip muted">{shownNames(partiesOf(parties))}</span>
          {halted ? <Status tone="calling" label={t.halted} /> : <TaskStatus state={state} />}
        </span>
      </span>
    </a>
  );
  return <VirtualList list={list} label={t.views.threads} rowRem={4} row={row} empty={<NoMessages />} />;
}

function Matches({ sought }: { sought: string }): VNode {
  const t = words();
  const list = usePagedList(pagesOf('GET /api/search', 'matches', { q: sought }));
  const row = ({ id, threadId, queuedAt, excerpt, ...ends }: SearchMatch): VNode => (
    <a class="row" href={hrefOf('threads', threadId, id)} aria-current={route.value.task === id}>
      <span class="lines">
        <span class="line">
          <span class="grow clip">
            <FromTo from={senderOf(ends)} to={[recipientOf(ends)]} />
          </span>
          <Time at={queuedAt} />
        </span>
        <span class="clip">{highlighted(excerpt, sought)}</span>
      </span>
    </a>
  );
  const empty = <Empty icon={SearchX} title={t.noMatches} />;
  return <VirtualList list={list} label={t.search} rowRem={4} row={row} empty={empty} loading={t.searching} />;
}

function highlighted(text: string, sought: string): ComponentChild[] {
  const anyWord = nameKey(sought)
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/\s+/g, '|');
  return text.split(new RegExp(`(${anyWord})`, 'i')).map((part, index) => (index % 2 ? <mark>{part}</mark> : part));
}
