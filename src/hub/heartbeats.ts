import { LONGEST_TIMER_MS } from '../core/duration.js';
import type { Hub } from './hub.js';
import type { Member } from './member.js';

/** An agent that has sent a heartbeat counts as gone when the next one is late, until it is heard again. */
export class Heartbeats {
  readonly #hub: Hub;
  readonly #timers = new Map<Member, NodeJS.Timeout>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** With a null `ttl` no further heartbeat is expected. */
  hear(member: Member, ttl: number | null): void {
    this.forget(member);
    this.#hub.touch(member);
    if (ttl === null) return;
    // After a stall of the hub's own, heartbeats that wait in the sockets are read before the verdict.
    const check = (): unknown =>
      setImmediate(() => this.#hub.later(() => this.#timers.get(member) === timer && this.#miss(member)));
    const timer = setTimeout(check, Math.min(ttl, LONGEST_TIMER_MS)).unref();
    this.#timers.set(member, timer);
  }

  forget(member: Member): void {
    clearTimeout(this.#timers.get(member));
    this.#timers.delete(member);
    member.silent = false;
  }

  #miss(member: Member): void {
    member.silent = true;
    this.#hub.runs.giveUpOn(member, `${member.name} fell silent while it had this task.`);
    this.#hub.answers.stopWaitingFor(member);
    this.#hub.touch(member);
    this.#hub.log.warn({ agent: member.id }, 'heartbeat missed');
  }
}
