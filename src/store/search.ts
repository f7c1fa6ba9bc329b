import { setImmediate as nextTurn } from 'node:timers/promises';
import { nameKey } from '../model/agent.js';
import { plainForms } from '../model/plain-forms.js';
import type { SearchMatch } from '../protocol/dashboard.js';
import type { Database } from './database.js';
import { AGENT_IDS } from './tasks.js';

// There is no index, which would slow every send. The scan gives way to other work this often,
const SLICE_MS = 4;
// and answers with what it has after this long.
const CALL_MS = 150;
const CHARS_BEFORE = 24;
const EXCERPT_CHARS = 200;

type Row = [seq: number, text: string];
type MatchRow = Omit<SearchMatch, 'excerpt' | 'queuedAt'> & { queuedAt: number };

/** The tasks, newest first, that hold every word. A page may be short, or empty, and still have a next. */
export async function searchHistory(
  db: Database,
  query: string,
  limit: number,
  cursor?: string,
): Promise<{ matches: SearchMatch[]; next: string | null }> {
  const words = nameKey(query).split(/\s+/).filter(Boolean);
  const matches: SearchMatch[] = [];
  let before = Number(cursor ?? Number.MAX_SAFE_INTEGER);

  const scanSlice = (): 'more' | 'done' => {
    const sliceEnd = performance.now() + SLICE_MS;
    const rows = db
      .sql<Row>(
        `SELECT t.seq, concat_ws(char(10), content, reply, error ->> 'message', error ->> 'code', sender, recipient)
         FROM tasks t JOIN messages m ON m.seq = t.messageSeq WHERE t.seq < ? ORDER BY t.seq DESC`,
      )
      .raw();
    for (const [seq, stored] of rows.iterate(before)) {
      before = seq;
      const text = plainForms(stored);
      const folded = text.toLowerCase();
      if (words.every((word) => folded.includes(word)))
        matches.push(matchAt(db, seq, text, folded.indexOf(words[0] ?? '')));
      if (matches.length === limit || performance.now() > sliceEnd) return 'more';
    }
    return 'done';
  };

  for (const callEnd = performance.now() + CALL_MS; ; await nextTurn()) {
    if ((await db.read(scanSlice)) === 'done') return { matches, next: null };
    if (matches.length === limit || performance.now() > callEnd) return { matches, next: String(before) };
  }
}

function matchAt(db: Database, seq: number, text: string, index: number): SearchMatch {
  const row = db
    .sql<MatchRow>(
      `SELECT t.id, threadId, sender AS "from", recipient AS "to", ${AGENT_IDS}, state, queuedAt
       FROM tasks t JOIN messages m ON m.seq = t.messageSeq WHERE t.seq = ?`,
    )
    .get(seq) as MatchRow;
  const lineStart = text.lastIndexOf('\n', index) + 1;
  const start = Math.max(lineStart, index - CHARS_BEFORE);
  const [line = ''] = text.slice(start, start + EXCERPT_CHARS).split('\n');
  const excerpt = (start > lineStart ? '…' : '') + line.replace(/\p{Surrogate}/gu, '');
  return { ...row, queuedAt: new Date(row.queuedAt).toISOString(), excerpt };
}
