// A thread as a conversation. Its tasks hold some words twice: an answer repeats a reply, and its turn is its job's.
import type { Task } from './task.js';

export interface ExchangeStep {
  at: string;
  task: Task;
  /** An `answer` only takes replies that were said earlier back to their asker. */
  kind: 'message' | 'answer' | 'turn' | 'end';
  text: string;
}

/** What was said, once each and oldest first. A task that has gone wrong also has an `end`. */
export function exchangeOf(tasks: Task[]): ExchangeStep[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const answers = new Map<string | null, Task[]>();
  for (const task of tasks) {
    const parent = byId.get(task.parentId ?? '');
    if (parent && isAnswerFor(task, parent)) answers.set(parent.id, [...(answers.get(parent.id) ?? []), task]);
  }
  const questions = new Set<string>();
  const steps = tasks.flatMap((task) => {
    const repeats = answers.get(task.parentId)?.includes(task) && questions.has(task.correlationId ?? '');
    questions.add(task.correlationId ?? task.messageId);
    // The turn that took an answer is told with that answer, where it is whole.
    const toldLater = (text: string): boolean =>
      answers.get(task.id)?.some(({ reply }) => reply?.startsWith(text)) ?? false;
    const turns = turnsOf(task).filter(({ reply }, at) => at === 0 || !toldLater(reply));
    const step = (at: string, kind: ExchangeStep['kind'], text = ''): ExchangeStep => ({ at, task, kind, text });
    return [
      repeats ? step(task.queuedAt, 'answer') : step(task.queuedAt, 'message', task.content),
      ...turns.map(({ finishedAt, reply }) => step(finishedAt, 'turn', reply)),
      ...(task.finishedAt !== null && task.state !== 'completed' ? [step(task.finishedAt, 'end')] : []),
    ];
  });
  return steps.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** Whether the task takes an answer or a notice back to the agent of the task during which the question was sent. */
export function isAnswerFor(task: Task, parent: Task): boolean {
  return (
    task.parentId === parent.id &&
    task.correlationId !== null &&
    task.agentId === parent.agentId &&
    task.to === parent.to
  );
}

/** The turns are cut at a limit that they share, and lack a last one that failed. The reply is whole. */
function turnsOf({ turns, reply, finishedAt, to }: Task): Task['turns'] {
  if (reply === null || finishedAt === null || reply === turns.at(-1)?.reply) return turns;
  return [...turns, { agent: to, reply, finishedAt }];
}
