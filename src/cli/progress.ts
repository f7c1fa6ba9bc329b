import type { HubConnection } from '../client/connection.js';
import { followEvents, lastEvent } from '../client/events.js';
import { readThread } from '../client/thread.js';
import { isFinished, type Task } from '../model/task.js';
import { connectHere } from './connection.js';
import { printErr } from './output.js';
import { handOffText, waitText } from './wait-text.js';

// A quick answer needs no commentary, except for its hand-offs.
const SILENT_MS = 400;

interface Subject<T> {
  /** The tasks that are waited for, oldest first. They share a thread. */
  first(hub: HubConnection): Promise<Task[]>;
  /** The same from the answer, with the caller's own connection: hand-offs are told however soon that comes. */
  last?: { hub: HubConnection; tasksOf(answer: T): Task[] };
  /** Follows all that joins their thread, and not only what they lead to. */
  wholeThread?: boolean;
}

/** Waits for the answer, and meanwhile says on stderr what is handed to whom, and what the tasks are waiting for. */
export async function withProgress<T>(ask: () => Promise<T>, subject: Subject<T>): Promise<T> {
  const line = connectHere();
  const progress = new Progress(subject.wholeThread ?? false);
  const look = async (): Promise<void> => {
    if (!progress.begun) progress.begin(await subject.first(line));
    await progress.look(line);
  };
  const follow = async (): Promise<void> => {
    const after = await lastEvent(line);
    await look();
    for await (const { task, agent } of followEvents(line, after))
      if (!progress.begun || progress.concerns(task?.threadId, agent?.id)) await look();
  };
  const timer = setTimeout(() => follow().catch(() => {}), SILENT_MS);
  const answer = await ask().finally(() => {
    clearTimeout(timer);
    return line.close();
  });
  if (!subject.last) return answer;
  progress.begin(subject.last.tasksOf(answer));
  await progress.takeNewTasks(subject.last.hub).catch(() => {});
  return answer;
}

export function withTaskProgress<T>(ask: () => Promise<T>, id: string): Promise<T> {
  return withProgress(ask, { first: async (hub) => [await hub.call('task', { id }, true)] });
}

class Progress {
  readonly #wholeThread: boolean;
  readonly #began = Date.now();
  /** The awaited tasks and those that they have led to, each as it last stood. */
  readonly #tasks = new Map<string, Task>();
  readonly #said = new Map<string, string>();
  #thread: string | undefined;
  #newest: string | undefined;
  #awaited = new Set<string>();

  constructor(wholeThread: boolean) {
    this.#wholeThread = wholeThread;
  }

  get begun(): boolean {
    return this.#thread !== undefined;
  }

  begin(tasks: Task[]): void {
    if (this.begun) return;
    for (const task of tasks) this.#tasks.set(task.id, task);
    this.#awaited = new Set(this.#tasks.keys());
    this.#thread = tasks[0]?.threadId;
    this.#newest = tasks.at(-1)?.id;
  }

  concerns(thread: string | undefined, agent: string | undefined): boolean {
    return thread ? thread === this.#thread : this.#open().some(({ agentId }) => agentId === agent);
  }

  async takeNewTasks(hub: HubConnection): Promise<void> {
    if (this.#thread === undefined) return;
    for (const task of (await readThread(hub, this.#thread, { after: this.#newest, again: true })).tasks) {
      this.#newest = task.id;
      if (this.#tasks.has(task.id) || !(this.#wholeThread || this.#tasks.has(task.parentId ?? ''))) continue;
      this.#tasks.set(task.id, task);
      if (Date.parse(task.queuedAt) >= this.#began) printErr(handOffText(task));
    }
  }

  async look(hub: HubConnection): Promise<void> {
    const [{ agents }, current] = await Promise.all([
      hub.call('overview', {}, true),
      Promise.all(this.#open().map(({ id }) => hub.call('task', { id }, true))),
    ]);
    for (const task of current) this.#tasks.set(task.id, task);
    // Last, so that all that they wait for is known.
    await this.takeNewTasks(hub);
    for (const task of this.#open()) {
      const text = waitText(task, { tasks: this.#tasks, agents, awaited: this.#awaited.has(task.id) });
      if (text && this.#said.get(task.id) !== text) printErr(text);
      this.#said.set(task.id, text);
    }
  }

  #open(): Task[] {
    return [...this.#tasks.values()].filter(({ state }) => !isFinished(state));
  }
}
