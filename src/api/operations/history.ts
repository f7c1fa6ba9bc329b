import * as z from 'zod';
import { SynapseError } from '../../model/errors.js';
import { TASK_STATES } from '../../model/task.js';
import type { SearchMatch, ThreadSummary } from '../../protocol/dashboard.js';
import { readThread, readThreads } from '../../store/conversations.js';
import { searchHistory } from '../../store/search.js';
import { operation } from '../define.js';
import type { Route } from '../http/routes.js';
import { label, nextPage, paging } from '../schemas.js';

const DEFAULT_PAGE = 50;

const searchQuery = paging.extend({
  q: z.string().trim().min(1).max(200).describe('Words that must all occur, in any case and width'),
});

const threads = operation(paging, ({ hub: { store } }, { limit = DEFAULT_PAGE, cursor }) =>
  store.read(() => readThreads(store, limit, cursor)),
);

const thread = operation(z.object({ thread: label }), async ({ hub: { store } }, { thread: id }) => {
  const found = await store.read(() => readThread(store, id));
  if (!found) throw new SynapseError('NOT_FOUND', `There is no thread "${id}".`);
  return found;
});

const search = operation(searchQuery, ({ hub }, { q, limit = DEFAULT_PAGE, cursor }) =>
  searchHistory(hub.store, q, limit, cursor),
);

const summary: z.ZodType<ThreadSummary> = z.object({
  id: z.string(),
  title: z.string(),
  participants: z.array(z.string()),
  participantIds: z.array(z.string().nullable()),
  tasks: z.int(),
  state: z.enum(TASK_STATES),
  halted: z.string().nullable(),
  updatedAt: z.iso.datetime(),
});

const match: z.ZodType<SearchMatch> = z.object({
  id: z.string(),
  threadId: z.string(),
  from: z.string(),
  senderId: z.string().nullable(),
  to: z.string(),
  agentId: z.string().nullable(),
  state: z.enum(TASK_STATES),
  queuedAt: z.iso.datetime(),
  excerpt: z.string(),
});

export const ROUTES: Route[] = [
  {
    method: 'get',
    path: '/api/threads',
    summary: 'List threads, by their latest message',
    query: paging,
    response: z.object({ threads: z.array(summary), next: nextPage }),
    run: (call, { query }) => threads(call, query),
  },
  {
    method: 'get',
    path: '/api/threads/:thread',
    summary: 'Get the summary of a thread',
    response: summary,
    run: (call, { path }) => thread(call, path),
  },
  {
    method: 'get',
    path: '/api/search',
    summary: 'Search messages, replies, errors and names, newest first. Go on until next is null',
    query: searchQuery,
    response: z.object({ matches: z.array(match), next: nextPage }),
    run: (call, { query }) => search(call, query),
  },
];
