import { SynapseError } from '../../model/errors.js';
import { type TaskError, taskError } from '../../model/task.js';
import type { MessageRow, TaskRecord } from '../../store/records.js';
import type { Thread } from '../../store/threads.js';
import type { Hub } from '../hub.js';
import type { Cause } from '../state/agent-entry.js';
import { isPerson, type Recipient } from './router.js';

/** Keeps every chain of messages finite. */
export class Threads {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** Checks the budget for all of a message's tasks at once. Halts the thread, and says why, when it is spent. */
  reserve(message: MessageRow, recipients: Recipient[]): TaskError | undefined {
    if (recipients.every(isPerson)) return undefined;
    const { store, nodes } = this.#hub;
    const { threadId } = message;
    const thread = store.threads.get(threadId);
    const reason = thread.halted ?? this.#overspent(message, thread, recipients.length);
    if (reason === undefined) return undefined;

    if (thread.halted === null) {
      this.halt(message, reason);
      nodes?.halted(message, reason);
    }
    return taskError('LOOP_DETECTED', haltText(threadId, reason));
  }

  halt(cause: Cause, reason: string): void {
    const { store, eventLog, person, log } = this.#hub;
    const { threadId } = cause;
    store.threads.halt(threadId, reason);
    eventLog.record('thread.halted', null, { threadId, detail: reason });
    person.tell(haltText(threadId, reason), { cause });
    log.warn({ thread: threadId, reason }, 'thread halted');
  }

  /** The person's word on a halted thread. */
  resume(threadId: string): TaskRecord[] {
    if (this.#hub.store.threads.get(threadId).halted === null) {
      throw new SynapseError(
        'CONFLICT',
        `No halted thread has the id "${threadId}". \`synapse list\` shows the halted ones.`,
      );
    }
    return this.renew(threadId);
  }

  /** The person has spoken in this thread. */
  renew(threadId: string): TaskRecord[] {
    this.#hub.nodes?.renewed(threadId);
    return this.restart(threadId);
  }

  /** Starts the budget afresh on this hub, and queues what a halt kept back. */
  restart(threadId: string): TaskRecord[] {
    const { store, lifecycle, eventLog, registry, router } = this.#hub;
    const thread = store.threads.get(threadId);
    store.threads.renew(threadId);
    if (thread.halted === null) return [];
    const held = store.threads.heldBack(threadId, thread);
    eventLog.record('thread.resumed', null, { threadId });
    for (const notice of held.filter(({ place }) => place === 'person')) lifecycle.finish(notice, 'completed');
    const revived = held.filter(({ agentKey }) => registry.byKey(agentKey));
    for (const task of revived) router.sendAgain(task);
    return revived;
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

function haltText(threadId: string, reason: string): string {
  return `Thread ${threadId} was halted: ${reason}. \`synapse resume ${threadId}\` lets it go on.`;
}
