import { rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { messageOf, SynapseError } from '../../model/errors.js';
import { deleteBefore, deleteThread } from '../../store/deletion.js';
import { toRunSummary, WorkflowRunTable } from '../../store/workflow-runs.js';
import type { Hub } from '../hub.js';
import type { Sender } from '../state/sender.js';

/** Deletes what is old or unwanted, from the disk too. */
export class Erasure {
  readonly #hub: Hub;
  /** Deleted text may still lie on the disk. */
  #owed: 'scrub' | 'rewrite' | undefined;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** Deletes some of what ended before the given time, and says whether there is more. */
  sweep(before: number): boolean {
    const { deleted, more } = deleteBefore(this.#hub.store, before);
    if (deleted > 0) this.#owed ??= 'scrub';
    if (this.#owed && !more) this.scrub();
    return more;
  }

  /** For what the present change has deleted. After a failure the next sweep tries again. */
  scrub(): void {
    this.#scrub().catch((error) =>
      this.#hub.log.warn({ cause: messageOf(error) }, 'deleted text is still on the disk'),
    );
  }

  /** Cancels what is open in a thread, and deletes all of it. Resolves to the number of its tasks. */
  async forget(sender: Sender, threadId: string): Promise<number> {
    const { store, eventLog } = this.#hub;
    // A commit of its own, so that those who follow these tasks hear of their ends.
    await store.write(() => this.#cancelAll(sender, threadId));
    const tasks = await store.write(() => {
      this.#cancelAll(sender, threadId);
      this.#removeFiles(threadId);
      const count = deleteThread(store, threadId);
      eventLog.record('thread.forgotten', null, { threadId });
      this.#owed = 'rewrite';
      return count;
    });
    await this.#scrub().catch((cause) => {
      const message = `The thread is deleted, but its text may still lie on the disk: ${messageOf(cause)}. The hub tries again every hour.`;
      throw new SynapseError('STORE_UNAVAILABLE', message, { cause });
    });
    return tasks;
  }

  #cancelAll(sender: Sender, threadId: string): void {
    const { store, lifecycle, cancellations } = this.#hub;
    const run = new WorkflowRunTable(store).byId(threadId);
    if (run && toRunSummary(run).state === 'running')
      throw new SynapseError(
        'CONFLICT',
        `That is a run under way. \`synapse run --cancel ${threadId}\` ends it first.`,
      );
    if (!run && store.threads.parties(threadId).length === 0)
      throw new SynapseError(
        'NOT_FOUND',
        `There is no thread "${threadId}". \`synapse task <id>\` shows a task's thread.`,
      );
    // A cancel may cause a notice, which joins the thread.
    for (let id = store.threads.anyOpenTask(threadId); id; id = store.threads.anyOpenTask(threadId))
      cancellations.cancel(sender, lifecycle.get(id));
  }

  #removeFiles(threadId: string): void {
    const { store, home } = this.#hub;
    for (const folder of store.threads.attachedFiles(threadId).map(dirname)) {
      // A payload is its sender's own words, and may name any path.
      if (dirname(folder) === home.file('files') && /^[\w-]+$/.test(basename(folder)))
        rmSync(folder, { recursive: true, force: true });
    }
  }

  async #scrub(): Promise<void> {
    const owed = this.#owed ?? 'scrub';
    this.#owed = undefined;
    try {
      await this.#hub.store.scrub({ rewrite: owed === 'rewrite' });
    } catch (error) {
      if (this.#owed !== 'rewrite') this.#owed = owed;
      throw error;
    }
  }
}
