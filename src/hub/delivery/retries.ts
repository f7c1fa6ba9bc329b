import { type TaskError, taskError, taskWarning } from '../../model/task.js';
import { CRITICAL, type TaskRecord } from '../../store/records.js';
import type { Hub } from '../hub.js';
import type { AgentEntry } from '../state/agent-entry.js';

const LONGEST_GUESSED_PAUSE_MS = 600_000;

/** When a mailbox tries again: after a delivery that failed, and after a rate limit. */
export class Retries {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** Takes back a task that was not submitted. Only a failure costs an attempt. */
  takeBack(agent: AgentEntry, task: TaskRecord, failure?: string): void {
    const { lifecycle, limits, log, person } = this.#hub;
    if (task.place !== 'agent') return;
    if (task.confirmed) {
      lifecycle.finish(task, 'failed', {
        error: taskError('OUTCOME_UNKNOWN', `${agent.name} took this task, and then lost it.`),
      });
      return;
    }
    if (failure !== undefined) log.error({ task: task.id, agent: agent.id, failure }, 'delivery failed');
    if (failure !== undefined && task.attempts - task.failedChecks > limits.retries) {
      const error = taskError('UNDELIVERABLE', `Not delivered in ${task.attempts} attempts: ${failure}`);
      lifecycle.finish(task, 'failed', { error, dead: true });
      person.alert(task, `A message to ${agent.name} is a dead letter: ${failure}`);
      return;
    }
    lifecycle.change(task, {
      place: 'mailbox',
      steer: 0,
      dueAt: task.deliveredAt ? task.dueAt : task.expiresAt,
      attempts: task.attempts - Number(failure === undefined),
    });
    if (task.rank === CRITICAL) agent.urgent = true;
    if (failure === undefined) return;
    lifecycle.warn(task, taskWarning('DELIVERY_RETRIED', failure));
    // The whole mailbox waits, so that later messages do not overtake this one.
    this.#pause(agent, Date.now() + limits.retry_backoff * 2 ** (task.attempts - 1), `a retry (${failure})`);
  }

  /** Pauses the mailbox of an agent that has hit its rate limit. */
  noteOutcome(agent: AgentEntry, error: TaskError | null): void {
    if (error?.code !== 'RATE_LIMIT') {
      agent.rateLimitsInARow = 0;
      return;
    }
    const guess = Math.min(this.#hub.limits.rate_limit_pause * 2 ** agent.rateLimitsInARow++, LONGEST_GUESSED_PAUSE_MS);
    const until = Date.parse(String(error.data.retry_at)) || Date.now() + guess;
    this.#pause(agent, until, `its rate limit, until ${new Date(until).toISOString()}`);
  }

  /** Ends the pause: the person may have changed the model or the account. */
  resume(agent: AgentEntry): void {
    agent.rateLimitsInARow = 0;
    if (agent.paused) this.#hub.registry.update(agent, { pause: null });
  }

  #pause(agent: AgentEntry, until: number, reason: string): void {
    this.#hub.registry.update(agent, { pause: { until, reason } });
  }
}
