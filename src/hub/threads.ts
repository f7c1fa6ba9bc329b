import { HUMAN } from '../core/agent.js';
import { SynapseError } from '../core/errors.js';
import { type TaskError, taskError } from '../core/task.js';
import type { MessageRow, TaskRecord } from '../store/records.js';
import type { Thread } from '../store/threads.js';
import type { Hub } from './hub.js';
import type { Recipient } from './router.js';

/** Keeps every chain of messages finite. */
export class Threads {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** Checks the budget for all of a message's tasks at once. Halts the thread, and says why, when it is spent. */
  reserve(message: MessageRow, recipients: Recipient[]): TaskError | undefined {
    if (recipients.every((recipient) => recipient === HUMAN)) return undefined;
    const { store, feed, person, log } = this.#hub;
    const { threadId } = message;
    const thread = store.threads.get(threadId);
    const reason = thread.halted ?? this.#overspent(message, thread, recipients.length);
    if (reason === undefined) return undefined;

    const text = `Thread ${threadId} was halted: ${reason}. \`synapse resume ${threadId}\` lets it go on.`;
    if (thread.halted === null) {
      store.threads.halt(threadId, reason);
      feed.record('thread.halted', null, { threadId, detail: reason });
      person.tell(text, { cause: message });
      log.warn({ thread: threadId, reason }, 'thread halted');
    }
    return taskError('LOOP_DETECTED', text);
  }

  /** The person's word: renews the budget, and queues what the halt kept back. */
  resume(threadId: string): TaskRecord[] {
    const { store, ledger, feed, registry } = this.#hub;
    const thread = store.threads.get(threadId);
    if (thread.halted === null) {
      throw new SynapseError(
        'CONFLICT',
        `No halted thread has the id "${threadId}". \`synapse list\` shows the halted ones.`,
      );
    }
    const held = store.threads.heldBack(threadId, thread);
    store.threads.renew(threadId);
    feed.record('thread.resumed', null, { threadId });
    for (const notice of held.filter(({ place }) => place === 'person')) ledger.finish(notice, 'completed');
    const revived = held.filter(({ agentKey }) => registry.byKey(agentKey));
    for (const task of revived) ledger.revive(task);
    return revived;
  }

  /** The person has answered in this thread. */
  renew(threadId: string): void {
    if (this.#hub.store.threads.get(threadId).halted === null) this.#hub.store.threads.renew(threadId);
    else this.resume(threadId);
  }

  #overspent(message: MessageRow, thread: Thread, tasks: number): string | undefined {
    const { limits, store } = this.#hub;
    const { threadId, authority, target, content } = message;
    if (message.hop > limits.thread_hops) return `it made ${limits.thread_hops} hops without a person's word`;
    if (store.threads.countTasks(threadId, thread) + tasks > limits.thread_tasks) {
      return `it would pass ${limits.thread_tasks} tasks without a person's word`;
    }
    if (store.threads.countRepeats(threadId, thread, authority, target, content) >= limits.thread_repeats) {
      return `${message.sender} keeps saying the same thing to ${target}`;
    }
    return undefined;
  }
}
