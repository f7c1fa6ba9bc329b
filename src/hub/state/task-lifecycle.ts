import type { Artifact } from '../../model/artifact.js';
import { SynapseError } from '../../model/errors.js';
import { canMove, isFinished, type TaskError, type TaskState, taskWarning } from '../../model/task.js';
import { fromJson, toJson } from '../../store/database.js';
import type { MessageRow, Place, TaskRecord } from '../../store/records.js';
import type { TaskEntry } from '../../store/task-entries.js';
import type { NewTask, TaskChange } from '../../store/tasks.js';
import type { Hub } from '../hub.js';
import type { Sender } from './sender.js';
import { maySee } from './visibility.js';

export interface Ending {
  error?: TaskError | null;
  reply?: string;
  result?: unknown;
  warnings?: TaskError[];
  /** Keeps it as a dead letter. */
  dead?: boolean;
  /** The sender learns of this end some other way. */
  known?: boolean;
  /** Names the report that ends it. */
  reportId?: string;
}

/** Every change to a task goes through here, so that its events, counts and listeners stay in step. */
export class TaskLifecycle {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  /** With an asker, a task that it may not see does not exist. */
  get(id: string, asker?: Sender): TaskRecord {
    const task = this.#hub.store.tasks.byId(id);
    if (!task || (asker && !maySee(asker, task)))
      throw new SynapseError('NOT_FOUND', `There is no task "${id}". \`synapse history\` lists them.`);
    return task;
  }

  add(messageSeq: number, message: MessageRow, fields: NewTask): TaskRecord {
    const task = this.#hub.store.tasks.addTask(messageSeq, message, fields);
    this.#moved(task, null);
    this.#hub.eventLog.record('task.queued', task);
    return task;
  }

  /** A change that is no event: the task moves between the mailbox and the agent. */
  change(task: TaskRecord, change: TaskChange): void {
    const from = task.place;
    this.#hub.store.tasks.update(task, change);
    this.#moved(task, from);
  }

  confirm(task: TaskRecord): void {
    if (task.confirmed || isFinished(task.state)) return;
    const first = task.state === 'submitted';
    this.change(task, first ? { confirmed: 1, state: 'working', deliveredAt: Date.now() } : { confirmed: 1 });
    if (first) this.#hub.eventLog.record('task.delivered', task);
  }

  /** With null, the question has been answered. */
  ask(task: TaskRecord, question: string | null): void {
    if (isFinished(task.state) || question === task.question) return;
    this.confirm(task);
    if (question !== null) this.keep(task, { question });
    this.#announce(task, { state: question === null ? 'working' : 'input-required', question });
  }

  warn(task: TaskRecord, warning: TaskError): void {
    if (isFinished(task.state)) return;
    this.#announce(task, {
      warnings: toJson([...warningsOf(task).filter(({ code }) => code !== warning.code), warning]),
    });
  }

  addArtifact(task: TaskRecord, artifact: Artifact): void {
    if (isFinished(task.state)) return;
    this.confirm(task);
    if (artifact.parts.length === 0)
      this.warn(task, taskWarning('INVALID_ARTIFACT', 'An artifact without valid parts was dropped.'));
    else if (this.keep(task, { artifact })) this.#hub.eventLog.record('task.artifact', task);
  }

  /** Keeps a note with the task. Past the limit of a reply it is dropped, with a warning. */
  keep(task: TaskRecord, entry: TaskEntry): boolean {
    const limit = this.#hub.limits.reply_bytes;
    if (task.noteBytes > limit) return false;
    this.change(task, { noteBytes: task.noteBytes + Buffer.byteLength(JSON.stringify(entry)) });
    if (task.noteBytes <= limit) this.#hub.store.entries.add(task.seq, entry);
    else this.warn(task, taskWarning('REPLY_CUT', `The artifacts were cut at ${limit} bytes.`));
    return task.noteBytes <= limit;
  }

  progress(task: TaskRecord, payload: unknown): void {
    this.#announce(task, { progress: toJson(payload) });
  }

  /** Does nothing to a task that has already ended. */
  finish(
    task: TaskRecord,
    state: TaskState,
    { error, reply, result, warnings = [], dead, known, reportId }: Ending = {},
  ): void {
    if (!canMove(task.state, state)) return;
    if (task.place === 'checking') this.#hub.checks.cancel(task);
    // Its question can no longer be answered, so its turn would never end.
    const agent = this.#hub.registry.byKey(task.agentKey);
    if (agent?.asking.has(task.id)) this.#hub.cancellations.interrupt(agent, task.id);
    this.change(task, {
      state,
      place: dead ? 'dead' : null,
      answered: Number(known ?? false),
      dueAt: null,
      finishedAt: Date.now(),
      question: null,
      warnings: warnings.length > 0 ? toJson([...warningsOf(task), ...warnings]) : task.warnings,
      error: toJson(error),
      result: toJson(result),
      reply: reply ?? null,
      ...(reportId && { reportId }),
    });
    // A dead letter or a rejected task may be revived, which clears its error.
    this.#hub.eventLog.record('task.finished', task, dead || state === 'rejected' ? { error } : undefined);
    if (error) this.#hub.log.info({ task: task.id, to: task.recipient, code: error.code }, `task ${state}`);
    this.#hub.responses.settle(task);
    this.#hub.waiters.finished(task);
  }

  /** Queues an ended task again. Only for one that provably never reached its agent, and on the person's word. */
  revive(task: TaskRecord): void {
    if (!this.#hub.registry.byKey(task.agentKey)) {
      throw new SynapseError('CONFLICT', `${task.recipient} has been removed, so task ${task.id} has nowhere to go.`);
    }
    const fresh = { attempts: 0, confirmed: 0, answered: 0, expiresAt: null, finishedAt: null, error: null };
    this.change(task, { state: 'submitted', place: 'mailbox', ...fresh });
    this.#hub.eventLog.record('task.queued', task);
  }

  #announce(task: TaskRecord, change: TaskChange): void {
    this.change(task, change);
    this.#hub.eventLog.record('task.updated', task, { question: task.question, progress: fromJson(task.progress) });
  }

  #moved(task: TaskRecord, from: Place | null): void {
    if (task.dueAt !== null) this.#hub.deadlines.wakeBy(task.dueAt);
    const agent = this.#hub.registry.byKey(task.agentKey);
    if (!agent) return;
    agent.queued += Number(task.place === 'mailbox') - Number(from === 'mailbox');
    if (task.question !== null && agent.traits.takesInput) agent.asking.add(task.id);
    else agent.asking.delete(task.id);
    agent.checking += Number(task.place === 'checking') - Number(from === 'checking');
    this.#hub.markDirty(agent);
  }
}

function warningsOf(task: TaskRecord): TaskError[] {
  return fromJson<TaskError[]>(task.warnings) ?? [];
}
