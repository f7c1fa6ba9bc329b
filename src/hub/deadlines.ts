import { taskError } from '../core/task.js';
import { forgetBefore } from '../store/history.js';
import type { TaskRecord } from '../store/records.js';
import type { Hub } from './hub.js';

const AT_ONCE = 500;
const SWEEP_EVERY_MS = 3_600_000;

/** One timer for all that falls due: expiries, timeouts, the end of a pause, and old history. */
export class Deadlines {
  readonly #hub: Hub;
  #timer: NodeJS.Timeout | undefined;
  #wakeAt = Number.POSITIVE_INFINITY;
  #sweepAt = 0;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  wakeBy(time: number): void {
    if (time >= this.#wakeAt) return;
    this.#wakeAt = time;
    clearTimeout(this.#timer);
    const delay = Math.min(Math.max(time - Date.now(), 0), SWEEP_EVERY_MS);
    this.#timer = setTimeout(() => this.#hub.later(() => this.#wake()), delay).unref();
  }

  /** After loading. The pause keeps a store that fails from being tried in a tight loop. */
  reschedule(): void {
    this.#wakeAt = Number.POSITIVE_INFINITY;
    this.wakeBy(Date.now() + (this.#sweepAt === 0 ? 0 : 1000));
  }

  /** Fails the task if its time is up, and says whether it did. */
  enforce(task: TaskRecord): boolean {
    if (task.dueAt === null || task.dueAt > Date.now()) return false;
    const error =
      task.place === 'agent' || task.deliveredAt !== null
        ? taskError('TIMEOUT', `${task.recipient} did not answer within ${task.timeout} ms.`)
        : taskError('EXPIRED', `The message expired before ${task.recipient} could take it.`);
    this.#hub.ledger.finish(task, 'failed', { error });
    return true;
  }

  #wake(): void {
    const { store, ledger, registry, limits } = this.#hub;
    const now = Date.now();
    this.#wakeAt = Number.POSITIVE_INFINITY;
    for (const id of store.tasks.due(now, AT_ONCE)) this.enforce(ledger.get(id));
    for (const member of registry.all()) if (member.paused) this.#hub.touch(member);
    if (this.#sweepAt <= now) {
      const more = forgetBefore(store, now - limits.retention);
      this.#sweepAt = more ? now : now + Math.min(SWEEP_EVERY_MS, Math.max(limits.retention, 1000));
    }
    this.wakeBy(Math.min(store.tasks.nextDue() ?? this.#sweepAt, this.#sweepAt));
  }
}
