import { HUMAN } from '../../src/model/agent.js';
import { isAnswerFor } from '../../src/model/exchange.js';
import type { Task } from '../../src/model/task.js';
import { recipientOf, shownName } from '../state/names.js';
import { words } from '../words/index.js';

/** What a job waits for between two turns. Null when nothing is out, or its next turn is under way. */
export function awaitedBy(job: Task, known: Task[]): string | null {
  const t = words();
  const out = job.waitingFor.map(({ kind, id }) => ({ kind, task: known.find((one) => one.id === id) }));
  if (out.some(({ task }) => task?.state === 'working' && isAnswerFor(task, job))) return null;
  const names = out.map(({ kind, task }) => {
    if (!task) return t.awaited[kind];
    if (isAnswerFor(task, job)) return t.awaited.turn;
    return task.to === HUMAN ? t.awaited.person : t.answerFrom(shownName(recipientOf(task)));
  });
  return names.length > 0 ? t.jobWaitsFor([...new Set(names)]) : null;
}
