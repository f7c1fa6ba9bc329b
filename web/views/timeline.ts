import type { Task } from '../../src/core/task.js';

/** One thing that was said in a thread. */
export type Entry = { key: string; at: string; from: string } & (
  | { kind: 'message' | 'relay'; tasks: [Task, ...Task[]] }
  | { kind: 'outcome'; task: Task }
);

/**
 * A thread's tasks, given newest first, as they happened: each message once, whoever it went to, and each end. A
 * `relay` only hands an answer that is already there to the agent that asked for it.
 */
export function timelineOf(newestFirst: Task[]): Entry[] {
  const tasks = newestFirst.toReversed();
  const answers = new Set(tasks.map((task) => `${task.correlationId ?? task.messageId} ${task.to} ${task.reply}`));
  const messages = Map.groupBy(tasks, ({ messageId, from }) => `${from} ${messageId}`);
  const entries = [...messages].flatMap(([key, group]): Entry[] => {
    const ofMessage = group as [Task, ...Task[]];
    const [{ correlationId, from, content, queuedAt }] = ofMessage;
    const kind = answers.has(`${correlationId} ${from} ${content}`) ? 'relay' : 'message';
    const ends = group.flatMap((task): Entry[] =>
      task.finishedAt ? [{ key: task.id, at: task.finishedAt, from: task.to, kind: 'outcome', task }] : [],
    );
    return [{ key, at: queuedAt, from, kind, tasks: ofMessage }, ...ends];
  });
  return entries.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
