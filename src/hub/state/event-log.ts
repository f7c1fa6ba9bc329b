import { EventEmitter, once } from 'node:events';
import { SynapseError } from '../../model/errors.js';
import type { HubEvent } from '../../model/message.js';
import type { EventData, TaskMoment } from '../../store/events.js';
import type { TaskRecord } from '../../store/records.js';
import type { Hub } from '../hub.js';
import type { Nodes } from './nodes.js';

/** The events. Readers pull them from the store at their own pace, so a slow one holds nothing in memory. */
export class EventLog {
  readonly #hub: Hub;
  readonly #unjoined: Nodes['changed'];
  readonly #bell = new EventEmitter().setMaxListeners(0);
  readonly #ring = (): unknown => this.#bell.emit('stored');

  constructor(hub: Hub, unjoined: Nodes['changed']) {
    this.#hub = hub;
    this.#unjoined = unjoined;
  }

  record(type: HubEvent['type'], task: TaskRecord | null, data?: EventData | TaskMoment): void {
    this.#hub.store.events.add(type, task, data);
    this.#hub.store.afterCommit(this.#ring);
    if (!task) return;
    if (this.#hub.nodes) this.#hub.nodes.changed(type, task);
    else this.#unjoined(type, task);
  }

  last(): Promise<number> {
    return this.#hub.store.read(() => this.#hub.store.events.last());
  }

  check(seq: number): void {
    const last = this.#hub.store.events.last();
    if (seq > last)
      throw new SynapseError('CONFLICT', `There is no event ${seq}; the newest is ${last}. Was the database replaced?`);
  }

  /** The next page of events. Waits for one when there is none. */
  async after(seq: number, signal: AbortSignal): Promise<HubEvent[]> {
    const { store } = this.#hub;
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
