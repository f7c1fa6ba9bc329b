import type { Hub } from '../../hub/hub.js';

// The rest may never come: the link can break again.
const PATIENCE_MS = 5000;

type HubParts = Pick<Hub, 'registry' | 'store'>;

/** The mail that had gathered before a connection opened. Its last message may cancel a task of its first. */
export class Backlog {
  readonly #hub: HubParts;
  #connection: object | undefined;
  #unread = 0;
  #stalled: NodeJS.Timeout | undefined;

  constructor(hub: HubParts) {
    this.#hub = hub;
  }

  get isRead(): boolean {
    return this.#unread === 0;
  }

  /** Inside the `store.write` that applies a message. `behind` is how many wait behind it. */
  count(connection: object, behind: number): void {
    if (connection !== this.#connection) this.#leave(behind);
    else if (!this.isRead) this.#leave(Math.min(this.#unread - 1, behind));
    this.#connection = connection;
  }

  #leave(unread: number): void {
    this.#unread = unread;
    clearTimeout(this.#stalled);
    if (this.isRead) for (const agent of this.#hub.registry.all()) this.#hub.registry.markDirty(agent);
    else this.#stalled = setTimeout(() => this.#hub.store.writeLater(() => this.#leave(0)), PATIENCE_MS).unref();
  }
}
