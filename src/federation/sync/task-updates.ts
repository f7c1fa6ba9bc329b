// What a task's owner tells the hub of its sender. A hub without NATS loads this file, so it imports no client.

import { withheld } from '../../hub/state/redaction.js';
import { nodeOf } from '../../hub/state/remote-origin.js';
import type { HubEvent } from '../../model/message.js';
import { splitNode } from '../../model/nodes.js';
import { type TaskRecord, toTask } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import type { Letter } from '../node-messages.js';

export type News = Letter<'requeued' | 'delivered' | 'updated' | 'artifact' | 'finished'>;

/** An answer from another node's agent has that node's authority too, but it was written here. */
export function senderNode({ kind, authority }: TaskRecord): string | null {
  return kind === 'message' ? nodeOf(authority) : null;
}

export function newsOf(store: Store, type: HubEvent['type'], task: TaskRecord): News | undefined {
  if (type === 'task.delivered') return { kind: 'delivered', task: task.id };
  if (type === 'task.finished') return endOf(task);
  if (type === 'task.queued') return { kind: 'requeued', task: task.id };
  if (type === 'task.updated') {
    const { question, progress, warnings } = toTask(task);
    return { kind: 'updated', task: task.id, question, progress, warnings };
  }
  const note = type === 'task.artifact' && store.notes.last(task.seq);
  return note && 'artifact' in note ? { kind: 'artifact', task: task.id, artifact: note.artifact } : undefined;
}

/** A hub that runs without NATS may still hold tasks of other nodes. What it owes them waits until it joins again. */
export function keepNews(store: Store, type: HubEvent['type'], task: TaskRecord): void {
  const owe = (node: string | null, letter: News | Letter<'cancel'> | undefined): void => {
    if (node === null || !letter) return;
    store.nodes.owe(node, { seq: store.nodes.lastWritten(node) + 1, letters: JSON.stringify([letter]) });
  };
  const sender = senderNode(task);
  if (sender !== null) owe(sender, newsOf(store, type, task));
  else if (type === 'task.finished' && task.state === 'canceled')
    owe(splitNode(task.recipient)[0], { kind: 'cancel', task: task.id });
}

function endOf(record: TaskRecord): Letter<'finished'> {
  const { state, reply, result, error, warnings, verification } = withheld(record, toTask(record));
  return {
    kind: 'finished',
    task: record.id,
    state: state as Letter<'finished'>['state'],
    attempts: record.attempts,
    dead: record.place === 'dead' || undefined,
    reply: reply ?? undefined,
    result: result ?? undefined,
    error: error ?? undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
    verification: verification ?? undefined,
  };
}
