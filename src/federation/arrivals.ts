import { HUMAN } from '../core/agent.js';
import { SynapseError } from '../core/errors.js';
import type { HubEvent } from '../core/message.js';
import { qualify, splitNode } from '../core/nodes.js';
import { checkMessageSize } from '../core/size.js';
import { isFinished, taskError } from '../core/task.js';
import type { TaskChecks } from '../core/verification.js';
import type { Hub } from '../hub/hub.js';
import { nodeOf, remoteAuthority } from '../hub/remote-origin.js';
import type { Recipient } from '../hub/router.js';
import type { Sender } from '../hub/sender.js';
import { fromJson } from '../store/database.js';
import { PERSON_KEY, type TaskRecord, toTask } from '../store/records.js';
import { validateChecks } from '../verify/task-check.js';
import type { Federation } from './federation.js';
import type { Letter } from './letters.js';

/** Tasks that other nodes have sent. This hub owns them, and tells their senders' hubs of each change. */
export class Arrivals {
  readonly #hub: Hub;
  readonly #federation: Federation;
  #posting = false;

  constructor(hub: Hub, federation: Federation) {
    this.#hub = hub;
    this.#federation = federation;
  }

  take(node: string, letter: Letter<'message'>, ahead: number): void {
    const admitted = new Map<string, Recipient>();
    let checks: TaskChecks | undefined;
    for (const { task: id, key, name } of letter.to) {
      const known = this.#hub.store.tasks.byId(id);
      if (known) {
        if (senderNode(known) === node) this.#takeAgain(known);
        continue;
      }
      try {
        const recipient = this.#recipient(node, key, name, letter.thread);
        checkMessageSize(letter.content, this.#hub.limits.message_bytes);
        checks ??= letter.checks && this.#permitted(node, letter.checks);
        admitted.set(id, recipient);
      } catch (refusal) {
        if (!(refusal instanceof SynapseError)) throw refusal;
        this.refuse(node, id, refusal);
      }
    }
    if (admitted.size > 0) this.#post(node, { ...letter, checks }, admitted, ahead);
  }

  refuse(node: string, task: string, { code, message }: SynapseError): void {
    const error = taskError(code, message);
    this.#federation.outbox.post(node, { kind: 'finished', task, state: 'rejected', attempts: 0, error });
  }

  cancel(node: string, { task: id }: Letter<'cancel'>): void {
    const task = this.#openTask(node, id);
    if (!task) return;
    const sender = { authority: task.authority, name: task.sender, member: null, project: undefined, cause: null };
    this.#hub.cancellations.cancel(sender, task);
  }

  /** A permission prompt is for the person here alone. */
  answer(node: string, { task: id, text, payload }: Letter<'answer'>): void {
    const { registry, ledger, store } = this.#hub;
    const task = this.#openTask(node, id);
    const member = task && registry.byKey(task.agentKey);
    if (!task || !member?.asking.has(id)) return;
    ledger.keep(task, { answer: text, payload });
    store.afterCommit(() => member.link?.tell('input', { taskId: id, text }));
  }

  report(type: HubEvent['type'], task: TaskRecord): void {
    const node = senderNode(task);
    if (node === null) return;
    const { outbox } = this.#federation;
    if (type === 'task.delivered') outbox.post(node, { kind: 'delivered', task: task.id });
    else if (type === 'task.finished') outbox.post(node, endOf(task));
    else if (type === 'task.queued' && !this.#posting) outbox.post(node, { kind: 'requeued', task: task.id });
    else if (type === 'task.updated') {
      const { question, progress, warnings } = toTask(task);
      outbox.post(node, { kind: 'updated', task: task.id, question, progress, warnings });
    } else if (type === 'task.artifact') {
      const note = this.#hub.store.notes.last(task.seq);
      if (note && 'artifact' in note) outbox.post(node, { kind: 'artifact', task: task.id, artifact: note.artifact });
    }
  }

  #post(node: string, letter: Letter<'message'>, admitted: Map<string, Recipient>, ahead: number): void {
    const { store, router } = this.#hub;
    const { id, content, priority, format, submit, respond, steer, type, payload, timeout, checks, context } = letter;
    const sender = senderOf(node, letter);
    // A message comes in parts when its tasks are sent again one by one.
    const repeated = store.tasks.messageByKey(id, sender.authority, content) !== undefined;
    const message = {
      ...{ content, priority, format, submit, respond, steer, type, payload, timeout, checks },
      id: repeated ? undefined : id,
      correlationId: letter.correlationId ?? (repeated ? id : undefined),
      expiresAt: letter.expiresAt && Math.round(letter.expiresAt + ahead),
      context: context && { cwd: `${node}:${context.cwd}`, quote: context.quote },
      taskIds: [...admitted.keys()],
    };
    this.#posting = true;
    try {
      router.post(sender, [...admitted.values()], message, letter.target);
    } finally {
      this.#posting = false;
    }
  }

  /** The person there has retried a dead letter, or resumed a thread. Nothing that ran runs again. */
  #takeAgain(task: TaskRecord): void {
    if (task.place === 'dead' && this.#hub.registry.byKey(task.agentKey)) this.#hub.ledger.revive(task);
    else if (isFinished(task.state)) this.report('task.finished', task);
  }

  #recipient(node: string, key: number, name: string, thread: string): Recipient {
    const { exposed, threads, name: self } = this.#federation;
    // An escalation finds its way back to the person who started the work.
    if (key === PERSON_KEY && (exposed.to(node, HUMAN) || threads.nodesIn(thread).size > 0)) return HUMAN;
    const member = this.#hub.registry.byKey(key);
    if (member && !member.remote && member.name === name && exposed.to(node, member)) return member;
    throw new SynapseError('PERMISSION_DENIED', `The node ${self} does not expose "${name}" to ${node}.`);
  }

  #permitted(node: string, checks: TaskChecks): TaskChecks {
    const { examiner, quorums } = this.#federation;
    validateChecks(checks);
    if (!checks.checkOn) return examiner.permitted(node, checks);
    examiner.admit(node);
    quorums.validate(checks);
    return checks;
  }

  #openTask(node: string, id: string): TaskRecord | undefined {
    const task = this.#hub.store.tasks.byId(id);
    return task && senderNode(task) === node && !isFinished(task.state) ? task : undefined;
  }
}

/** An answer from another node's agent has that node's authority too, but it was written here. */
function senderNode({ kind, authority }: TaskRecord): string | null {
  return kind === 'message' ? nodeOf(authority) : null;
}

function senderOf(node: string, { speaker, sender, origin, thread, hop }: Letter<'message'>): Sender {
  const qualified = qualify(node, speaker);
  const vouched = origin.some((one) => splitNode(one)[0] === node) ? origin : [...origin, qualified];
  return {
    authority: remoteAuthority([qualified]),
    name: qualify(node, sender.replace(/\p{Cc}/gu, ' ')),
    member: null,
    project: undefined,
    cause: { threadId: thread, hop: hop - 1, origin: remoteAuthority(vouched), kind: 'message' },
  };
}

function endOf(task: TaskRecord): Letter<'finished'> {
  return {
    kind: 'finished',
    task: task.id,
    state: task.state as Letter<'finished'>['state'],
    attempts: task.attempts,
    dead: task.place === 'dead' || undefined,
    reply: task.reply ?? undefined,
    result: fromJson(task.result) ?? undefined,
    error: fromJson<Letter<'finished'>['error']>(task.error) ?? undefined,
    warnings: fromJson<Letter<'finished'>['warnings']>(task.warnings) ?? undefined,
    verification: fromJson<Letter<'finished'>['verification']>(task.verification) ?? undefined,
  };
}
