import { afterAwake } from '../../system/awake.js';
import type { Hub } from '../hub.js';
import type { Member } from '../state/agent-entry.js';

/** An agent that has sent a heartbeat counts as gone when the next one is late, until it is heard again. */
export class Heartbeats {
  readonly #hub: Hub;
  readonly #waits = new Map<Member, () => void>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** With a null `ttl` no further heartbeat is expected. */
  hear(member: Member, ttl: number | null): void {
    this.forget(member);
    this.#hub.touch(member);
    if (ttl === null) return;
    const miss = (): unknown => this.#waits.get(member) === callOff && this.#miss(member);
    const callOff = afterAwake(ttl, () => this.#hub.later(miss));
    this.#waits.set(member, callOff);
  }

  forget(member: Member): void {
    this.#waits.get(member)?.();
    this.#waits.delete(member);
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
