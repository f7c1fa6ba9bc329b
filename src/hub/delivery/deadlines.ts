import { taskError } from '../../model/task.js';
import type { TaskRecord } from '../../store/records.js';
import { STEP_MS } from '../../system/awake.js';
import type { Hub } from '../hub.js';

const AT_ONCE = 500;
const SWEEP_EVERY_MS = 3_600_000;

/** One timer for all that falls due: expiries, timeouts, the end of a pause, and old history. */
export class Deadlines {
  readonly #hub: Hub;
  #timer: NodeJS.Timeout | undefined;
  #wakeAt = Number.POSITIVE_INFINITY;
  #sweepAt = 0;
  #awakeAt = Date.now();

  constructor(hub: Hub) {
    this.#hub = hub;
    setInterval(() => this.#makeUpForStall(), STEP_MS).unref();
  }

  wakeBy(time: number): void {
    if (time >= this.#wakeAt) return;
    this.#wakeAt = time;
    clearTimeout(this.#timer);
    const delay = Math.min(Math.max(time - Date.now(), 0), SWEEP_EVERY_MS);
    // An answer that has already arrived is read first.
    this.#timer = setTimeout(() => setImmediate(() => this.#hub.later(() => this.#wake())), delay).unref();
  }

  /** After loading. The pause keeps a store that fails from being tried in a tight loop. */
  reschedule(): void {
    this.#wakeAt = Number.POSITIVE_INFINITY;
    this.wakeBy(Date.now() + (this.#sweepAt === 0 ? 0 : 1000));
  }

  /** Fails the task if its time is up, and says whether it did. */
  enforce(task: TaskRecord): boolean {
    if (task.dueAt === null || task.dueAt > Date.now()) return false;
    const { registry, lifecycle, cancellations } = this.#hub;
    const agent = task.place === 'agent' ? registry.byKey(task.agentKey) : undefined;
    if (agent && !agent.link) {
      // It is on its way back to the hub, and may bring the answer.
      lifecycle.change(task, { dueAt: Date.now() + STEP_MS });
      return false;
    }
    if (agent) cancellations.interrupt(agent, task.id);
    const error =
      agent || task.deliveredAt !== null
        ? taskError('TIMEOUT', `${task.recipient} did not answer within ${task.timeout} ms.`)
        : taskError('EXPIRED', `The message expired before ${task.recipient} could take it.`);
    lifecycle.finish(task, 'failed', { error });
    return true;
  }

  /** Time in which the hub was stopped, or the machine slept, does not count against an agent. */
  #makeUpForStall(): void {
    const gap = Date.now() - this.#awakeAt;
    this.#awakeAt += gap;
    if (gap > 2 * STEP_MS) this.#hub.later(() => this.#hub.store.tasks.extendTimeouts(gap));
  }

  #wake(): void {
    const { store, lifecycle, registry, limits, erasure } = this.#hub;
    this.#makeUpForStall();
    const now = Date.now();
    this.#wakeAt = Number.POSITIVE_INFINITY;
    for (const id of store.tasks.due(now, AT_ONCE)) this.enforce(lifecycle.get(id));
    for (const agent of registry.all()) if (agent.paused) this.#hub.markDirty(agent);
    if (this.#sweepAt <= now) {
      const more = erasure.sweep(now - limits.retention);
      this.#sweepAt = more ? now : now + Math.min(SWEEP_EVERY_MS, Math.max(limits.retention, 1000));
    }
    this.wakeBy(Math.min(store.tasks.nextDue() ?? this.#sweepAt, this.#sweepAt));
  }
}
