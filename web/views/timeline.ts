import type { Task } from '../../src/model/task.js';
import { keyOf, recipientOf, senderOf } from '../state/names.js';

/** One thing that was said in a thread. */
export type Entry = { key: string; at: string } & (
  | { kind: 'message' | 'relay'; tasks: [Task, ...Task[]] }
  | { kind: 'outcome'; task: Task }
);

/**
 * A thread's tasks, given newest first, as they happened: each message once, whoever it went to, and each end. A
 * `relay` only hands an answer that is already there to the agent that asked for it.
 */
export function timelineOf(newestFirst: Task[]): Entry[] {
  const tasks = newestFirst.toReversed();
  const answers = new Set(
    tasks.map((task) => `${task.correlationId ?? task.messageId} ${keyOf(recipientOf(task))} ${task.reply}`),
  );
  const messages = Map.groupBy(tasks, (task) => `${keyOf(senderOf(task))} ${task.messageId}`);
  const entries = [...messages].flatMap(([key, group]): Entry[] => {
    const ofMessage = group as [Task, ...Task[]];
    const [{ correlationId, content, queuedAt }] = ofMessage;
    const from = keyOf(senderOf(ofMessage[0]));
    const kind = answers.has(`${correlationId} ${from} ${content}`) ? 'relay' : 'message';
    const ends = group.flatMap((task): Entry[] =>
      task.finishedAt ? [{ key: task.id, at: task.finishedAt, kind: 'outcome', task }] : [],
    );
    return [{ key, at: queuedAt, kind, tasks: ofMessage }, ...ends];
  });
  return entries.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
