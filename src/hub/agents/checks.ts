import { HUMAN } from '../../model/agent.js';
import type { TurnEnd } from '../../model/driver.js';
import { messageOf } from '../../model/errors.js';
import { taskError } from '../../model/task.js';
import type { TaskChecks } from '../../model/verification.js';
import { fromJson, toJson } from '../../store/database.js';
import { findAttestedRun } from '../../store/receipts.js';
import type { TaskRecord } from '../../store/records.js';
import { type CheckedAnswer, checkAnswer, notChecked, runsCommands } from '../../verify/task-check.js';
import type { Hub } from '../hub.js';
import type { Member } from '../state/agent-entry.js';
import { workplaceOf } from './workplace.js';

const DEFAULT_RETRIES = 1;
const NO_NODES = notChecked('The checks are for other nodes, and the hub was started again without NATS.');

/** Holds an answer, and its mentions, until its checks have run. The agent's next task waits too. */
export class Checks {
  readonly #hub: Hub;
  readonly #running = new Map<string, AbortController>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  begin(member: Member, task: TaskRecord, end: TurnEnd): void {
    this.#hub.ledger.confirm(task);
    this.#hub.ledger.change(task, { place: 'checking', unchecked: toJson(end) });
    this.#hub.store.afterCommit(() => this.#run(member, task));
  }

  /** After loading: checks that a crash cut short run again. */
  resume(member: Member): void {
    const tasks = this.#hub.store.tasks.at('checking', member.key);
    member.checking = tasks.length;
    for (const task of tasks) this.#run(member, task);
  }

  /** The task has ended some other way. */
  callOff(task: TaskRecord): void {
    this.#hub.store.afterCommit(() => this.#running.get(task.id)?.abort());
  }

  #run(member: Member, task: TaskRecord): void {
    if (this.#running.has(task.id)) return;
    const { store } = this.#hub;
    const controller = new AbortController();
    const end = fromJson<TurnEnd>(task.unchecked) as TurnEnd;
    this.#running.set(task.id, controller);
    const checked = this.#check(member, task, end.reply, controller.signal).catch((error) =>
      notChecked(`The checks did not run: ${messageOf(error)}`),
    );
    void checked.then((answer) =>
      this.#hub.later(() => {
        store.afterCommit(() => this.#running.delete(task.id));
        const now = store.tasks.byId(task.id);
        if (now?.place === 'checking') this.#conclude(member, now, end, answer);
      }),
    );
  }

  async #check(member: Member, task: TaskRecord, reply: string, signal: AbortSignal): Promise<CheckedAnswer> {
    const { store, home, nodes } = this.#hub;
    const checks = fromJson<TaskChecks>(task.checks) ?? {};
    if (checks.checkOn) return nodes?.check(checks, reply, signal) ?? NO_NODES;
    const isFresh = async (receipt: string): Promise<boolean> => {
      const run = await store.read(() => findAttestedRun(store, receipt));
      // The commands of a program agent speak as the owner.
      return !!run && [member.authority, HUMAN].includes(run.authority) && run.recordedAt >= task.queuedAt;
    };
    const workplace = runsCommands(checks) ? await workplaceOf(this.#hub, member, signal) : {};
    return checkAnswer(checks, reply, { ...workplace, home, asked: task.content, isFresh, signal });
  }

  #conclude(member: Member, task: TaskRecord, end: TurnEnd, { verification, feedback, cause }: CheckedAnswer): void {
    const { ledger, turns } = this.#hub;
    const { retries = DEFAULT_RETRIES } = fromJson<TaskChecks>(task.checks) ?? {};
    ledger.change(task, { verification: toJson(verification), unchecked: null });
    if (feedback === null) turns.conclude(member, task, end);
    // No feedback means that the fault is not the agent's. A program that runs what it is sent would run it.
    else if (feedback !== '' && task.failedChecks < retries && !member.traits.executes) {
      ledger.change(task, { place: 'mailbox', confirmed: 0, feedback, failedChecks: task.failedChecks + 1 });
      ledger.warn(task, taskError('VERIFICATION_FAILED', cause, 'warning'));
    } else {
      const error = taskError('VERIFICATION_FAILED', cause);
      if (feedback === '') error.data.cannot_run = true;
      ledger.finish(task, 'failed', { error, reply: end.reply });
    }
  }
}
