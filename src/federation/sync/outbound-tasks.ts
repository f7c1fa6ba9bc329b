import type { Hub } from '../../hub/hub.js';
import type { Member } from '../../hub/state/agent-entry.js';
import { isRemote, speakersOf } from '../../hub/state/remote-origin.js';
import { qualify } from '../../model/nodes.js';
import { PRIORITIES } from '../../model/priority.js';
import { isFinished, taskError } from '../../model/task.js';
import { fromJson, toJson } from '../../store/database.js';
import type { TaskRecord } from '../../store/records.js';
import type { Federation } from '../federation.js';
import type { Letter } from '../node-messages.js';
import type { News } from './task-updates.js';

/** Tasks for the agents of other nodes. The hub there owns each, and the task here follows it under the same id. */
export class Mirrors {
  readonly #hub: Hub;
  readonly #federation: Federation;

  constructor(hub: Hub, federation: Federation) {
    this.#hub = hub;
    this.#federation = federation;
  }

  load(): void {
    const { registry, store } = this.#hub;
    for (const member of registry.remote()) {
      member.open.clear();
      member.asking.clear();
      for (const task of store.tasks.at('agent', member.key)) {
        member.open.set(task.id, task);
        if (task.question !== null && member.traits.takesInput) member.asking.add(task.id);
      }
    }
  }

  forward(tasks: TaskRecord[]): void {
    const { registry, ledger } = this.#hub;
    const letters = new Map<string, Letter<'message'>>();
    for (const task of tasks) {
      const { remote } = registry.byKey(task.agentKey) ?? {};
      if (!remote) continue;
      const letter = letters.get(remote.node) ?? this.#letterOf(task);
      letters.set(remote.node, letter);
      letter.to.push({ task: task.id, key: remote.key, name: remote.name });
      // Only its owner can know that it expired, and was not delivered.
      if (task.dueAt !== null) ledger.change(task, { dueAt: null });
    }
    for (const [node, letter] of letters) this.#federation.outbox.post(node, letter);
  }

  tellOwner(task: TaskRecord, letter: Letter<'cancel' | 'answer'>): void {
    const node = this.#hub.registry.byKey(task.agentKey)?.remote?.node;
    if (node) this.#federation.outbox.post(node, letter);
  }

  follow(node: string, news: News): void {
    const { store, registry, ledger } = this.#hub;
    const task = store.tasks.byId(news.task);
    const member = task && registry.byKey(task.agentKey);
    if (!task || member?.remote?.node !== node) return;
    if (isFinished(task.state)) {
      const neverTaken = ['UNDELIVERABLE', 'LOOP_DETECTED'].includes(
        fromJson<{ code: string }>(task.error)?.code ?? '',
      );
      if (news.kind === 'requeued' && neverTaken) ledger.revive(task);
    } else if (news.kind === 'delivered') {
      ledger.change(task, { place: 'agent' });
      member.open.set(task.id, task);
      ledger.confirm(task);
    } else if (news.kind === 'updated') this.#update(task, news);
    else if (news.kind === 'artifact') ledger.addArtifact(task, news.artifact);
    else if (news.kind === 'finished') {
      const { state, attempts, verification, kind: _, task: __, ...ending } = news;
      ledger.change(task, { attempts, warnings: null, verification: toJson(verification) });
      // The person is told of a halted thread, and the sender is not.
      ledger.finish(task, state, { ...ending, known: ending.error?.code === 'LOOP_DETECTED' && state === 'rejected' });
    }
  }

  /** Another hub has taken over the name of this agent's node. */
  abandon(member: Member): void {
    const { store, ledger } = this.#hub;
    const error = taskError('OUTCOME_UNKNOWN', `The hub of ${member.name} was replaced while it had this task.`);
    for (const { id } of [...store.tasks.at('mailbox', member.key), ...store.tasks.at('agent', member.key)])
      ledger.finish(ledger.get(id), 'failed', { error });
  }

  #update(task: TaskRecord, { question, progress, warnings }: Letter<'updated'>): void {
    const { ledger } = this.#hub;
    for (const warning of warnings) if (!task.warnings?.includes(JSON.stringify(warning))) ledger.warn(task, warning);
    if (toJson(progress) !== task.progress) ledger.progress(task, progress);
    ledger.ask(task, question);
  }

  #letterOf(task: TaskRecord): Letter<'message'> {
    return {
      kind: 'message',
      id: task.messageId,
      to: [],
      speaker: this.#speaker(task.authority),
      sender: task.sender,
      origin: isRemote(task.origin)
        ? speakersOf(task.origin)
        : [qualify(this.#federation.name, this.#speaker(task.origin))],
      target: task.target,
      thread: task.threadId,
      hop: task.hop,
      content: task.content,
      priority: PRIORITIES[task.rank] ?? 'medium',
      format: task.format,
      submit: task.submit === 1,
      respond: task.respond > 0,
      steer: task.steer === 1,
      type: task.type ?? undefined,
      payload: fromJson(task.payload) ?? undefined,
      correlationId: task.correlationId ?? undefined,
      expiresAt: task.expiresAt ?? undefined,
      timeout: task.timeout ?? undefined,
      checks: fromJson<Letter<'message'>['checks']>(task.checks) ?? undefined,
      context: fromJson<Letter<'message'>['context']>(task.context) ?? undefined,
    };
  }

  #speaker(authority: string): string {
    const agent = authority.startsWith('agent:') ? this.#hub.registry.byAuthority(authority) : undefined;
    return agent?.name ?? authority.replace(/[\s\p{Cc}]/gu, '_');
  }
}
