import { setTimeout as delay } from 'node:timers/promises';
import type { HubConnection } from '../../client/connection.js';
import { followEvents, lastEvent } from '../../client/events.js';
import { HUMAN } from '../../model/agent.js';
import { hasCode, messageOf } from '../../model/errors.js';
import type { Task } from '../../model/task.js';
import { backoff } from '../../system/backoff.js';
import type { Variables } from '../../system/service-access.js';
import { channelOf, PASSING_FAULTS, sendLine, splitText, TEXT_LENGTH } from './line.js';

// LINE remembers a retry key for 24 hours. An older message may have been pushed, and would then arrive twice.
const OLDEST_MS = 23 * 3_600_000;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 300_000;
// Leaves room in one text for the sender's name and the command to answer with.
const CONTENT_LENGTH = TEXT_LENGTH - 500;

/**
 * Pushes each message to `human` to LINE once, in order, until the connection closes. It begins with those that are
 * still open, and rejects at once when LINE is not set up. What LINE refuses is told on standard error.
 */
export async function forwardEscalations(connection: HubConnection, { env }: { env: Variables }): Promise<void> {
  channelOf(env);
  try {
    const start = await lastEvent(connection);
    const open = await openForHuman(connection);
    for (const task of open.values()) await forward(task, env, connection.closed);
    for await (const { type, task } of followEvents(connection, start)) {
      if (type !== 'task.queued' || task?.to !== HUMAN || task.type === 'STATUS_UPDATE') continue;
      if (!open.delete(task.id)) await forward(task, env, connection.closed);
    }
  } catch (error) {
    if (!connection.closed.aborted) throw error;
  }
}

/** By id, oldest first. */
async function openForHuman(connection: HubConnection): Promise<Map<string, Task>> {
  const open: Task[] = [];
  let cursor: string | undefined;
  do {
    const { tasks, next } = await connection.call('tasks', { agent: HUMAN, state: 'input-required', cursor });
    open.push(...tasks.filter(({ to }) => to === HUMAN));
    cursor = next ?? undefined;
  } while (cursor);
  return new Map(open.reverse().map((task) => [task.id, task]));
}

async function forward(task: Task, env: Variables, closed: AbortSignal): Promise<void> {
  const giveUpAt = Date.parse(task.queuedAt) + OLDEST_MS;
  for (let pauses = 0; Date.now() < giveUpAt; pauses++) {
    closed.throwIfAborted();
    try {
      await sendLine({ message: textOf(task) }, { retryKey: task.id, env });
      return;
    } catch (error) {
      console.error(`Task ${task.id} did not reach LINE. ${messageOf(error)}`);
      if (!hasCode(error, ...PASSING_FAULTS, 'RATE_LIMIT')) return;
    }
    await delay(backoff(pauses, FIRST_PAUSE_MS, LONGEST_PAUSE_MS), undefined, { signal: closed });
  }
}

function textOf({ id, from, content }: Task): string {
  const [start = '', more] = splitText(content, 2, CONTENT_LENGTH);
  const rest = more ? `…\n\nAll of it: synapse task ${id}` : '\n';
  return `[Synapse] ${from}:\n${start}${rest}\nAnswer: synapse reply ${id} <text>`;
}
