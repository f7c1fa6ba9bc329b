import { type TaskError, taskError, taskWarning } from '../../model/task.js';
import { CRITICAL, type TaskRecord } from '../../store/records.js';
import type { Hub } from '../hub.js';
import type { Member } from '../state/agent-entry.js';

const LONGEST_GUESSED_PAUSE_MS = 600_000;

/** When a mailbox tries again: after a delivery that failed, and after a rate limit. */
export class Retries {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** Takes back a task that was not submitted. Only a failure costs an attempt. */
  takeBack(member: Member, task: TaskRecord, failure?: string): void {
    const { ledger, limits, log, person } = this.#hub;
    if (task.place !== 'agent') return;
    if (task.confirmed) {
      ledger.finish(task, 'failed', {
        error: taskError('OUTCOME_UNKNOWN', `${member.name} took this task, and then lost it.`),
      });
      return;
    }
    if (failure !== undefined) log.error({ task: task.id, agent: member.id, failure }, 'delivery failed');
    if (failure !== undefined && task.attempts - task.failedChecks > limits.retries) {
      const error = taskError('UNDELIVERABLE', `Not delivered in ${task.attempts} attempts: ${failure}`);
      ledger.finish(task, 'failed', { error, dead: true });
      person.alert(task, `A message to ${member.name} is a dead letter: ${failure}`);
      return;
    }
    ledger.change(task, {
      place: 'mailbox',
      steer: 0,
      dueAt: task.deliveredAt ? task.dueAt : task.expiresAt,
      attempts: task.attempts - Number(failure === undefined),
    });
    if (task.rank === CRITICAL) member.urgent = true;
    if (failure === undefined) return;
    ledger.warn(task, taskWarning('DELIVERY_RETRIED', failure));
    // The whole mailbox waits, so that later messages do not overtake this one.
    this.#pause(member, Date.now() + limits.retry_backoff * 2 ** (task.attempts - 1), `a retry (${failure})`);
  }

  /** Pauses the mailbox of an agent that has hit its rate limit. */
  noteOutcome(member: Member, error: TaskError | null): void {
    if (error?.code !== 'RATE_LIMIT') {
      member.rateLimitsInARow = 0;
      return;
    }
    const guess = Math.min(
      this.#hub.limits.rate_limit_pause * 2 ** member.rateLimitsInARow++,
      LONGEST_GUESSED_PAUSE_MS,
    );
    const until = Date.parse(String(error.data.retry_at)) || Date.now() + guess;
    this.#pause(member, until, `its rate limit, until ${new Date(until).toISOString()}`);
  }

  /** Ends the pause: the person may have changed the model or the account. */
  resume(member: Member): void {
    member.rateLimitsInARow = 0;
    if (member.paused) this.#hub.registry.update(member, { pause: null });
  }

  #pause(member: Member, until: number, reason: string): void {
    this.#hub.registry.update(member, { pause: { until, reason } });
  }
}
