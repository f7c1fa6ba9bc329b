import { setTimeout as delay } from 'node:timers/promises';
import type { Hub } from '../../hub/hub.js';
import { owner, type Sender, TOKEN, tokenSender } from '../../hub/state/sender.js';
import { hasCode, SynapseError } from '../../model/errors.js';
import { isFinished } from '../../model/task.js';
import { toJson } from '../../store/database.js';
import type { TaskRecord } from '../../store/records.js';
import { type WebhookRow, WebhookTable } from '../../store/webhooks.js';
import { backoff } from '../../system/backoff.js';
import type { Update, Version, Webhook } from '../protocol.js';
import type { WantedWebhook } from '../requests.js';
import { viewTask } from '../task-view.js';
import type { Cursor, Updates } from '../updates.js';
import type { PushGuard } from './guard.js';
import { post } from './post.js';

const MOST_PER_TASK = 10;
const ATTEMPTS = 10;

/** Tells each webhook its task's updates: in order, at least once, and on from where it was when the hub restarts. */
export class Webhooks {
  readonly #hub: Hub;
  readonly #updates: Updates;
  readonly #guard: PushGuard;
  readonly #table: WebhookTable;
  readonly #telling = new Map<number, AbortController>();

  constructor(hub: Hub, updates: Updates, guard: PushGuard) {
    this.#hub = hub;
    this.#updates = updates;
    this.#guard = guard;
    this.#table = new WebhookTable(hub.store);
  }

  resume(): void {
    for (const row of this.#table.open()) void this.#run(row);
  }

  checkUrl(url: string): void {
    this.#guard.check(url);
  }

  of({ authority }: Sender, task: TaskRecord): Webhook[] {
    return this.#table.of(task.seq, authority).map(({ config }) => JSON.parse(config));
  }

  /** Inside a `store.write`. One without an id is the task's default webhook; one with a known id replaces that. */
  set({ sender, version }: { sender: Sender; version: Version }, task: TaskRecord, wanted: WantedWebhook): Webhook {
    const webhook = { ...wanted, id: wanted.id ?? task.id, taskId: task.id };
    if (this.of(sender, task).filter(({ id }) => id !== webhook.id).length >= MOST_PER_TASK)
      throw new SynapseError(
        'INVALID_INPUT',
        `A task takes ${MOST_PER_TASK} push notification configs. Delete one first.`,
      );
    this.remove(sender, task, webhook.id);
    const row = this.#table.add({
      taskSeq: task.seq,
      authority: sender.authority,
      id: webhook.id,
      version,
      config: JSON.stringify(webhook),
      cursor: isFinished(task.state) ? null : toJson(this.#updates.now(task)),
    });
    if (row.cursor) this.#hub.store.afterCommit(() => void this.#run(row));
    return webhook;
  }

  /** Inside a `store.write`. */
  remove({ authority }: Sender, task: TaskRecord, id: string): void {
    const row = this.#table.of(task.seq, authority).find((one) => one.id === id);
    if (!row) return;
    this.#table.remove(row.seq);
    this.#hub.store.afterCommit(() => this.#telling.get(row.seq)?.abort());
  }

  async #run(row: WebhookRow): Promise<void> {
    const removed = new AbortController();
    this.#telling.set(row.seq, removed);
    try {
      await this.#tell(row, removed.signal);
    } catch (err) {
      if (hasCode(err, 'UNAUTHORIZED')) this.#hub.store.writeLater(() => this.#table.remove(row.seq));
      else if (!removed.signal.aborted) this.#hub.log.error({ err }, 'push notifications stopped');
    } finally {
      this.#telling.delete(row.seq);
    }
  }

  async #tell(row: WebhookRow, signal: AbortSignal): Promise<void> {
    const webhook: Webhook = JSON.parse(row.config);
    const from: Cursor = JSON.parse(row.cursor ?? '');
    // A webhook that has missed one update is tried again only for the task's end.
    let missed = false;
    for await (const { update, cursor } of this.#updates.follow(this.#reader(row), webhook.taskId, from, signal)) {
      const last = isFinished(cursor.state);
      if (last || !missed) missed = !(await this.#deliver(row, webhook, update, signal));
      this.#hub.store.writeLater(() => this.#table.advance(row.seq, last ? null : toJson(cursor)));
    }
  }

  async #deliver(row: WebhookRow, webhook: Webhook, update: Update, signal: AbortSignal): Promise<boolean> {
    const { limits, log } = this.#hub;
    const [type, body] =
      row.version === '1.0'
        ? ['application/a2a+json', update]
        : ['application/json', await this.#wholeTask(row, update)];
    if (!body) return true;
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      this.#reader(row);
      const failure = await post(this.#guard, webhook, type, JSON.stringify(body));
      if (!failure) return true;
      if (failure.lasting || attempt === ATTEMPTS) {
        // The path and the query of a webhook are often its secret.
        const { host } = new URL(webhook.url);
        log.warn({ task: webhook.taskId, host, attempt, reason: failure.reason }, 'a push notification was given up');
        return false;
      }
      await delay(backoff(attempt - 1, limits.retry_backoff), undefined, { signal, ref: false });
    }
  }

  /** A webhook of 0.3 gets the whole task, each time that its status changes. */
  async #wholeTask(row: WebhookRow, update: Update): Promise<unknown> {
    if (!('statusUpdate' in update)) return undefined;
    const { V03_JSON } = await import('../v03.js');
    const { taskId, status } = update.statusUpdate;
    const hub = this.#hub;
    const task = await hub.store.read(() => viewTask(hub, this.#reader(row), hub.lifecycle.get(taskId)));
    return V03_JSON.write({ task: { ...task, status } });
  }

  /** A webhook hears what its setter may read, and nothing once that one's token is revoked. */
  #reader({ authority }: WebhookRow): Sender {
    if (!authority.startsWith(TOKEN)) return owner();
    const token = this.#hub.tokens.byAuthority(authority);
    if (!token) throw new SynapseError('UNAUTHORIZED', 'This token has been revoked.');
    return tokenSender(token);
  }
}
