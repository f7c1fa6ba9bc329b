import { type AgentStatus, HUMAN, nameKey } from '../../model/agent.js';
import type { Delivery } from '../../model/driver.js';
import { InvalidTargetError, SynapseError } from '../../model/errors.js';
import { splitNode } from '../../model/nodes.js';
import { PRIORITIES, type Priority } from '../../model/priority.js';
import { checkMessageSize } from '../../model/size.js';
import { resolveTargets, splitTargets } from '../../model/targets.js';
import { type MessageFormat, type MessageType, type TaskError, taskError } from '../../model/task.js';
import type { TaskChecks } from '../../model/verification.js';
import { toJson } from '../../store/database.js';
import { AWAITED, type MessageRow, PERSON_KEY, type TaskRecord } from '../../store/records.js';
import { newId } from '../../system/ids.js';
import { validateChecks } from '../../verify/task-check.js';
import { type Provenance, refusal } from '../delivery/admission.js';
import type { Hub } from '../hub.js';
import type { AgentEntry } from '../state/agent-entry.js';
import { nodeOf } from '../state/remote-origin.js';
import { isOwner, type Sender, TOKEN } from '../state/sender.js';

/** A message, whichever door it came through. */
export interface Outgoing {
  id?: string;
  content: string;
  priority?: Priority;
  kind?: Delivery['kind'];
  type?: MessageType;
  payload?: unknown;
  correlationId?: string;
  format?: MessageFormat;
  submit?: boolean;
  expiresAt?: number;
  timeout?: number;
  respond?: boolean;
  /** The sender will wait for the answers. */
  wait?: boolean;
  steer?: boolean;
  checks?: TaskChecks;
  /** For a message that no task caused: the thread that it joins. */
  threadId?: string;
  context?: Delivery['context'];
  /** No caller gets the tasks back, so a refusal needs a notice. */
  unattended?: boolean;
  /** For a message from another node: the ids that its tasks have there, in the order of the recipients. */
  taskIds?: string[];
  /** The hub answers for each agent itself, and leaves out those that it has no answer for. */
  lookUp?: (agent: AgentEntry) => object | undefined;
}

export interface Addressed extends Outgoing {
  target: string | string[];
  statuses?: readonly AgentStatus[];
  /** The target must stand for exactly one recipient. */
  single?: boolean;
}

export type Recipient = AgentEntry | typeof HUMAN;

export interface Posted {
  id: string;
  tasks: TaskRecord[];
}

/** Turns a message into one task for each recipient. */
export class Router {
  readonly #hub: Hub;

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  send(sender: Sender, message: Addressed): Posted {
    const { limits, waiters } = this.#hub;
    checkMessageSize(message.content, limits.message_bytes);
    if (message.checks && !isOwner(sender)) throw new SynapseError('FORBIDDEN', 'Only the person can set checks.');
    if (message.checks) validateChecks(message.checks);
    if (message.checks?.checkOn || message.checks?.quorum) this.#hub.joined().validate(message.checks);
    if (message.steer && (message.checks || message.submit === false)) {
      throw new SynapseError(
        'INVALID_INPUT',
        'A note for a running turn has no answer to check, and is always submitted.',
      );
    }
    const words = splitTargets(message.target);
    const earlier = this.#sentBefore(sender, message, words.join());
    if (earlier) return earlier;

    const recipients = this.#resolve(sender, words, message).filter(
      (recipient) => !message.lookUp || (recipient !== HUMAN && message.lookUp(recipient)),
    );
    if (message.single && recipients.length !== 1) {
      throw new InvalidTargetError(
        `"${words.join()}" stands for ${recipients.length} agents, and this needs exactly one.`,
      );
    }
    if (message.wait) waiters.refuseCycle(sender, recipients);
    const respond = message.respond || recipients.some(isPerson);
    if (message.threadId && isOwner(sender)) this.#hub.threads.renew(message.threadId);
    return this.post(sender, recipients, { ...message, respond }, words.join());
  }

  /** Stores a message for recipients that are already known. */
  post(sender: Sender, recipients: Recipient[], message: Outgoing, target = ''): Posted {
    const { store, lifecycle, threads, log } = this.#hub;
    const row = toRow(sender, message, target);
    if (recipients.length === 0) return { id: row.messageId, tasks: [] };

    const halt = row.kind === 'message' && row.hop > 0 ? threads.reserve(row, recipients) : undefined;
    const messageSeq = store.tasks.addMessage(row);
    // An outsider cannot end work that it may not even see.
    const outsider = row.origin.startsWith(TOKEN);
    const rank = PRIORITIES.indexOf(
      outsider && message.priority === 'critical' ? 'high' : (message.priority ?? 'medium'),
    );
    const added = recipients.map((recipient, index) => {
      const agent = recipient === HUMAN ? undefined : recipient;
      const refused = agent && (this.#refusal(agent, row) ?? halt);
      const task = lifecycle.add(messageSeq, row, {
        id: message.taskIds?.[index] ?? newId(),
        agentKey: agent?.key ?? PERSON_KEY,
        recipient: agent?.name ?? HUMAN,
        agentId: agent?.id ?? null,
        senderId: sender.agent?.id ?? null,
        rank,
        state: 'submitted',
        steer: Number(message.steer ?? false),
        place: !agent ? 'person' : row.type === 'STATUS_UPDATE' && agent.traits.foldsUpdates ? 'folded' : 'mailbox',
        expiresAt: agent ? (message.expiresAt ?? null) : null,
      });
      return { task, agent, refused };
    });
    // Only now, so that an answer to the whole message knows of every task.
    for (const { task, agent, refused } of added) {
      const result = agent && !(refused && outsider) && message.lookUp?.(agent);
      if (result) lifecycle.finish(task, 'completed', { reply: JSON.stringify(result), result, known: true });
      else if (refused)
        lifecycle.finish(task, 'rejected', { error: refused, known: !message.unattended || refused === halt });
      else if (agent) this.#hub.dispatcher.arrived(agent, task);
      else this.#hub.person.receive(task);
    }
    this.#hub.nodes?.forward(added.flatMap(({ task }) => (task.place ? task : [])));
    log.info({ message: row.messageId, from: row.sender, to: added.map(({ task }) => task.recipient) }, 'routed');
    return { id: row.messageId, tasks: added.map(({ task }) => task) };
  }

  /** For a task that never reached its agent, on the person's word. */
  sendAgain(task: TaskRecord): void {
    this.#hub.lifecycle.revive(task);
    this.#hub.nodes?.forward([task]);
  }

  #sentBefore(sender: Sender, { id, content }: Outgoing, target: string): Posted | undefined {
    const { tasks } = this.#hub.store;
    const earlier = id === undefined ? undefined : tasks.messageByKey(id, sender.authority, content);
    if (id === undefined || !earlier) return undefined;
    if (!earlier.same || nameKey(earlier.target) !== nameKey(target)) {
      throw new SynapseError('CONFLICT', `The id "${id}" belongs to a different message. Use a new id.`);
    }
    return { id, tasks: tasks.ofMessage(earlier.seq) };
  }

  #resolve(sender: Sender, words: string[], { statuses, threadId, type }: Addressed): Recipient[] {
    if (words.length === 0) throw new InvalidTargetError('The target is empty. `synapse list` shows the agents.');
    const { registry } = this.#hub;
    const people = new Set<Recipient>();
    const agentWords: string[] = [];
    for (const word of words) {
      const person = sender.token ? undefined : this.#person(sender, word);
      if (person) people.add(person);
      else agentWords.push(word);
    }
    const asked = {
      kind: 'message',
      type: null,
      authority: sender.authority,
      origin: sender.cause?.origin ?? sender.authority,
    } as const;
    const refuses = (agent: AgentEntry): boolean => this.#refusal(agent, asked) !== undefined;
    try {
      const agents = resolveTargets(agentWords, registry.visibleTo(sender), {
        ...registry.viewpoint(sender),
        statuses,
        refuses,
        inThread: threadId && isOwner(sender) && !type ? this.#takesPartIn(threadId) : undefined,
      });
      return people.size > 0 ? [...agents, ...people] : agents;
    } catch (error) {
      this.#hub.log.warn({ from: sender.name, target: words.join() }, 'unknown agent');
      throw error;
    }
  }

  #takesPartIn(threadId: string): (agent: AgentEntry) => boolean {
    const parties = this.#hub.store.threads.parties(threadId);
    return (agent) =>
      parties.some(({ agentKey, authority }) => agentKey === agent.key || authority === agent.authority);
  }

  /** `human` is the person at the node where the thread started. */
  #person({ cause }: Sender, word: string): Recipient | undefined {
    const { registry, nodes } = this.#hub;
    const [node, name] = splitNode(nameKey(word));
    if (name !== HUMAN) return undefined;
    if (node === null) return (cause && registry.personAt(nodeOf(cause.origin))) ?? HUMAN;
    return node === nodes?.name ? HUMAN : registry.personAt(node);
  }

  #refusal(agent: AgentEntry, row: Provenance & Pick<MessageRow, 'type'>): TaskError | undefined {
    const { limits } = this.#hub;
    if (row.type === 'STATUS_UPDATE' && agent.traits.executes) {
      return taskError('UNDELIVERABLE', `${agent.name} runs what it is sent, so it gets no status updates.`);
    }
    if (agent.queued >= limits.mailbox && row.kind === 'message') {
      return taskError('MAILBOX_FULL', `${agent.name} already has ${agent.queued} messages waiting.`);
    }
    return refusal(this.#hub, agent, row);
  }
}

export function isPerson(recipient: Recipient): boolean {
  return recipient === HUMAN || recipient.isPerson;
}

function toRow({ authority, name, agent, cause }: Sender, message: Outgoing, target: string): MessageRow {
  const kind = message.kind ?? 'message';
  return {
    messageId: message.id ?? newId(),
    authority,
    origin: cause?.origin ?? authority,
    sender: name,
    senderKey: agent?.key ?? null,
    target,
    threadId: cause?.threadId ?? message.threadId ?? newId(),
    hop: cause ? cause.hop + 1 : 0,
    kind,
    type: message.type ?? null,
    correlationId: message.correlationId ?? null,
    format: message.format ?? 'text',
    submit: Number(message.submit ?? true),
    respond: message.wait ? AWAITED : Number(message.respond ?? false),
    quiet: Number(cause?.kind === 'notice' || message.type === 'STATUS_UPDATE'),
    timeout: message.timeout || null,
    checks: toJson(message.checks),
    context: toJson(message.context),
    payload: toJson(message.payload),
    content: message.content,
  };
}
