import { byThread, flag, label, optional, paging } from '../fields.js';
import { threadPage } from '../records.js';
import type { Contracts } from './contract.js';

export const THREAD = {
  threadTasks: {
    input: byThread.extend({
      wait: optional(flag).describe('Answer only when no task of the thread is open'),
      limit: paging.shape.limit,
      cursor: optional(label).describe("Only the tasks after this one. The last task's id is the page's next"),
    }),
    ids: { thread: 'threadToRead', cursor: 'task' },
    output: threadPage,
    access: 'read',
    repeatable: true,
    http: [
      {
        route: 'GET /api/threads/:thread/tasks',
        summary: 'Get the whole exchange of a thread, or of the thread of a task, oldest first',
      },
    ],
  },
} as const satisfies Contracts;
