/** A message, and the model's answer to it. */
export interface ChatExchange {
  asked: string;
  answered: string;
}

// All of a thread's memory is sent, and paid for, with each of its messages.
const THREAD_CHARS = 200_000;
// These two bound the worker's own size. The thread that has been quiet longest is forgotten first.
const MOST_THREADS = 1000;
const ALL_CHARS = 20_000_000;

/** The latest exchanges of each recent thread. */
export class Memory {
  readonly #mostExchanges: number;
  readonly #threads = new Map<string, ChatExchange[]>();
  #chars = 0;

  constructor(mostExchanges: number) {
    this.#mostExchanges = mostExchanges;
  }

  /** Oldest first. */
  of(threadId: string): readonly ChatExchange[] {
    return this.#threads.get(threadId) ?? [];
  }

  /** The newest exchange stays whatever its length: a follow-up means nothing without it. */
  keep(threadId: string, exchange: ChatExchange): void {
    if (this.#mostExchanges === 0) return;
    const kept = [...this.of(threadId), exchange].slice(-this.#mostExchanges);
    while (kept.length > 1 && charsOf(kept) > THREAD_CHARS) kept.shift();
    this.#set(threadId, kept);
    for (const oldest of this.#threads.keys()) {
      if (oldest === threadId || (this.#threads.size <= MOST_THREADS && this.#chars <= ALL_CHARS)) break;
      this.#set(oldest, []);
    }
  }

  forget(threadId: string, exchanges: readonly ChatExchange[]): void {
    const rest = this.of(threadId).filter((one) => !exchanges.includes(one));
    this.#set(threadId, rest);
  }

  #set(threadId: string, exchanges: ChatExchange[]): void {
    this.#chars += charsOf(exchanges) - charsOf(this.of(threadId));
    this.#threads.delete(threadId);
    if (exchanges.length > 0) this.#threads.set(threadId, exchanges);
  }
}

function charsOf(exchanges: readonly ChatExchange[]): number {
  return exchanges.reduce((sum, { asked, answered }) => sum + asked.length + answered.length, 0);
}
