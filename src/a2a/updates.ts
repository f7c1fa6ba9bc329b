import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Hub } from '../hub/hub.js';
import type { Sender } from '../hub/state/sender.js';
import { taskFor } from '../hub/state/visibility.js';
import type { Artifact as Chunk } from '../model/artifact.js';
import { SynapseError } from '../model/errors.js';
import { isFinished, type TaskState } from '../model/task.js';
import type { TaskRecord } from '../store/records.js';
import { eventsOf } from '../store/task-status.js';
import type { Update } from './protocol.js';
import { metadataOf, replyArtifact, statusOf, viewArtifact, wholeArtifacts } from './task-view.js';

/** How far a reader has followed a task: its last event and entry, and the status that it knows. Webhooks store it. */
export interface Cursor {
  event: number;
  note: number;
  state: TaskState;
  question: string | null;
}

export interface UpdateStep {
  update: Update;
  /** Following from here goes on with the next update. */
  cursor: Cursor;
}

const RETRY_MS = 1000;

/** Follows tasks. Each reader takes its updates from the store at its own pace, so all see the same order. */
export class Updates {
  readonly #hub: Hub;
  /** Rings under the id of a task that has a new event. */
  readonly #bell = new EventEmitter().setMaxListeners(0);
  #readers = 0;
  #listening = new AbortController();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** Where the task stands now. Call it in the same `store.read` or `store.write` that found the task. */
  now({ seq, state, question }: TaskRecord): Cursor {
    const { events, entries } = this.#hub.store;
    return { event: events.last(), note: entries.of(seq).at(-1)?.seq ?? 0, state, question };
  }

  /** Every update after the cursor, until the task has ended. */
  async *follow(sender: Sender, taskId: string, from: Cursor, signal: AbortSignal): AsyncGenerator<UpdateStep> {
    let cursor = from;
    let rung = false;
    const ring = (): boolean => (rung = true);
    this.#bell.on(taskId, ring);
    if (this.#readers++ === 0) void this.#listen();
    try {
      while (!isFinished(cursor.state)) {
        rung = false;
        const page = await this.#hub.store.read(() => this.#stepsAfter(sender, taskId, cursor));
        for (const step of page.steps) {
          if (sender.token && !this.#hub.tokens.byAuthority(sender.authority))
            throw new SynapseError('UNAUTHORIZED', 'This token has been revoked.');
          yield step;
        }
        cursor = page.cursor;
        if (!rung && !isFinished(cursor.state)) await once(this.#bell, taskId, { signal });
      }
    } finally {
      this.#bell.off(taskId, ring);
      if (--this.#readers === 0) this.#listening.abort();
    }
  }

  /** One reader of the hub's events for all that follow a task, and none while nobody does. */
  async #listen(): Promise<void> {
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    let seq = this.#hub.store.events.last();
    while (!signal.aborted) {
      try {
        for (const event of await this.#hub.eventLog.after(seq, signal)) {
          seq = event.seq;
          if (event.task) this.#bell.emit(event.task.id);
        }
      } catch {
        if (!signal.aborted) await delay(RETRY_MS, undefined, { ref: false }); // The store has failed.
      }
    }
  }

  #stepsAfter(sender: Sender, taskId: string, from: Cursor): { steps: UpdateStep[]; cursor: Cursor } {
    const { store, lifecycle } = this.#hub;
    const record = lifecycle.get(taskId);
    const task = taskFor(sender, record);
    const about = { taskId, contextId: task.threadId };
    const entries = store.entries.of(record.seq, from.note);
    const chunks = entries.filter((entry) => 'artifact' in entry).values();
    const questions = entries.filter((entry) => 'question' in entry).values();
    const steps: UpdateStep[] = [];
    let cursor = from;
    const addChunk = (chunk: Chunk): void => {
      const flags = { append: chunk.append ?? false, lastChunk: chunk.last ?? false };
      steps.push({ update: { artifactUpdate: { ...about, artifact: viewArtifact(chunk), ...flags } }, cursor });
    };

    for (const event of eventsOf(store, record.seq, from.event)) {
      const { seq, state, question } = event;
      const chunk = event.type === 'task.artifact' ? chunks.next().value : undefined;
      if (chunk) {
        cursor = { ...cursor, event: seq, note: chunk.seq };
        addChunk(chunk.artifact);
      } else if (state !== cursor.state || question !== cursor.question) {
        const ended = isFinished(state);
        if (ended) replyArtifact(task, wholeArtifacts(store.entries.of(record.seq))).forEach(addChunk);
        const asked = question === null ? undefined : questions.next().value;
        cursor = { event: seq, note: asked?.seq ?? cursor.note, state, question };
        const status = statusOf(task, event, event.at, asked?.seq);
        steps.push({
          update: { statusUpdate: { ...about, status, ...(ended && { metadata: metadataOf(task) }) } },
          cursor,
        });
        if (ended) break;
      } else cursor = { ...cursor, event: seq };
    }
    return { steps, cursor };
  }
}
