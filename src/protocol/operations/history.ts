import * as z from 'zod';
import { searchMatch, threadSummary } from '../dashboard.js';
import { byThread, nextPage, paging } from '../fields.js';
import type { Contracts } from './contract.js';

export const HISTORY = {
  threads: {
    input: paging,
    output: z.object({ threads: z.array(threadSummary), next: nextPage }),
    access: 'insider',
    httpOnly: true,
    http: [{ route: 'GET /api/threads', summary: 'List threads, by their latest message' }],
  },
  thread: {
    input: byThread,
    ids: { thread: 'thread' },
    output: threadSummary,
    access: 'insider',
    httpOnly: true,
    http: [{ route: 'GET /api/threads/:thread', summary: 'Get the summary of a thread' }],
  },
  search: {
    input: paging.extend({
      q: z.string().trim().min(1).max(200).describe('Words that must all occur, in any case and width'),
    }),
    output: z.object({ matches: z.array(searchMatch), next: nextPage }),
    access: 'insider',
    httpOnly: true,
    http: [
      {
        route: 'GET /api/search',
        summary: 'Search messages, replies, errors and names, newest first. Go on until next is null',
      },
    ],
  },
} as const satisfies Contracts;
