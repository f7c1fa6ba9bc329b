import { EventEmitter, once } from 'node:events';
import { SynapseError } from '../../model/errors.js';
import type { HubEvent } from '../../model/message.js';
import type { EventData, TaskMoment } from '../../store/events.js';
import type { TaskRecord } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import type { Nodes } from './nodes.js';

interface Uses {
  store: Store;
  onTaskEvent: Nodes['changed'];
}

/** The events. Readers pull them from the store at their own pace, so a slow one holds nothing in memory. */
export class EventLog {
  readonly #uses: Uses;
  readonly #bell = new EventEmitter().setMaxListeners(0);
  readonly #ring = (): unknown => this.#bell.emit('stored');

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  record(type: HubEvent['type'], task: TaskRecord | null, data?: EventData | TaskMoment): void {
    this.#uses.store.events.add(type, task, data);
    this.#uses.store.afterCommit(this.#ring);
    if (task) this.#uses.onTaskEvent(type, task);
  }

  last(): Promise<number> {
    return this.#uses.store.read(() => this.#uses.store.events.last());
  }

  check(seq: number): void {
    const last = this.#uses.store.events.last();
    if (seq > last)
      throw new SynapseError('CONFLICT', `There is no event ${seq}; the newest is ${last}. Was the database replaced?`);
  }

  /** The next page of events. Waits for one when there is none. */
  async after(seq: number, signal: AbortSignal): Promise<HubEvent[]> {
    const { store } = this.#uses;
    this.check(seq);
    for (;;) {
      if (store.events.last() > seq) {
        const events = await store.read(() => store.events.after(seq));
        if (events.length > 0) return events;
      }
      await once(this.#bell, 'stored', { signal });
    }
  }
}
