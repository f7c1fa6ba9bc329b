import type { TaskPage } from '../model/message.js';
import { isFinished, type TaskState } from '../model/task.js';
import type { Database } from './database.js';
import { type Place, type TaskRecord, takePage, toTask } from './records.js';
import { SELECT_TASKS, TASK_COLUMNS } from './tasks.js';

export interface HistoryFilter {
  agentKey?: number;
  /** Only what was sent with this token. */
  tokenAuthority?: string;
  thread?: string;
  message?: string;
  state?: TaskState;
  place?: Place;
  limit?: number;
  cursor?: string;
}

const DEFAULT_PAGE = 50;

/** One page of tasks, newest first. Each filter has an index, so the time does not grow with the store. */
export function readHistory(db: Database, filter: HistoryFilter): TaskPage {
  const { agentKey, tokenAuthority, thread, message, state, place, limit = DEFAULT_PAGE } = filter;
  const values = {
    agentKey,
    tokenAuthority,
    thread,
    message,
    state,
    place,
    before: Number(filter.cursor ?? Number.MAX_SAFE_INTEGER),
  };
  const where = [
    't.seq < @before',
    thread !== undefined && 'threadId = @thread',
    message !== undefined && 'm.id = @message',
    tokenAuthority !== undefined && "authority = @tokenAuthority AND authority GLOB 'token:*'",
    place !== undefined && 'place = @place',
    state !== undefined && 'state = @state',
  ].filter(Boolean);
  const from = (index: string): string =>
    `SELECT ${TASK_COLUMNS} FROM tasks t INDEXED BY ${index} JOIN messages m ON m.seq = t.messageSeq`;
  const messagesFirst = `SELECT ${TASK_COLUMNS} FROM messages m CROSS JOIN tasks t ON m.seq = t.messageSeq`;
  const read = (select: string, condition: string, order = 't.seq DESC'): ReturnType<typeof takePage<TaskRecord>> =>
    takePage(
      db.sql<TaskRecord>(`${select} WHERE ${[...where, condition].join(' AND ')} ORDER BY ${order}`).iterate(values),
      limit,
    );

  const involved = agentKey === undefined ? 'TRUE' : '(agentKey = @agentKey OR senderKey = @agentKey)';
  let page: { rows: TaskRecord[]; more: boolean };
  if (thread !== undefined || message !== undefined) page = read(messagesFirst, involved);
  else if (tokenAuthority !== undefined) page = read(messagesFirst, involved, 'm.seq DESC, t.seq DESC');
  else if (place || (state && !isFinished(state)))
    page = read(from('tasks_by_place'), `place IS NOT NULL AND ${involved}`);
  else if (state && state !== 'completed') {
    page = read(from('tasks_by_bad_end'), `error IS NOT NULL AND ${involved}`);
  } else if (agentKey === undefined) page = read(SELECT_TASKS, involved);
  else {
    page = merge(
      [
        read(from('tasks_by_agent'), 'agentKey = @agentKey'),
        read(messagesFirst, 'senderKey = @agentKey AND agentKey != @agentKey', 'm.seq DESC, t.seq DESC'),
      ],
      limit,
    );
  }
  return { tasks: page.rows.map(toTask), next: page.more ? String(page.rows.at(-1)?.seq) : null };
}

export function countAt(db: Database, place: Place): number {
  return db.sql<number>('SELECT count(*) FROM tasks WHERE place = ? AND place IS NOT NULL').pluck().get(place) ?? 0;
}

function merge(pages: { rows: TaskRecord[]; more: boolean }[], limit: number): { rows: TaskRecord[]; more: boolean } {
  // Below the end of a page that has more, rows may be missing.
  const floor = Math.max(0, ...pages.filter(({ more }) => more).map(({ rows }) => rows.at(-1)?.seq ?? 0));
  const rows = pages.flatMap((page) => page.rows.filter(({ seq }) => seq >= floor)).sort((a, b) => b.seq - a.seq);
  return { rows: rows.slice(0, limit), more: floor > 0 || rows.length > limit };
}
