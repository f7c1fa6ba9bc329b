import * as z from 'zod';
import { HUMAN, nameKey } from '../core/agent.js';
import { SynapseError } from '../core/errors.js';
import { isFinished, type Task } from '../core/task.js';
import type { Hub } from '../hub/hub.js';
import { readHistory } from '../store/history.js';
import { PERSON_KEY, type TaskRecord, toTask } from '../store/records.js';
import { operation, requireOwner } from './operation.js';
import { count, flag, label, optional, paging, taskQuery } from './schemas.js';

const byId = z.object({ id: label });

export const task = operation(byId.extend({ wait: optional(flag) }), async ({ hub, sender, signal }, { id, wait }) => {
  const { answers } = await hub.store.read(() => {
    const found = hub.ledger.get(id);
    if (!wait) return { answers: [found] };
    const assignee = hub.registry.byKey(found.agentKey);
    if (assignee && !isFinished(found.state)) hub.waiters.refuseCycle(sender, [assignee]);
    return { answers: hub.waiters.wait(sender, [found], signal) };
  });
  return toTask((await answers)[0] as TaskRecord);
});

export const tasks = operation(taskQuery, ({ hub, sender }, { agent, ...filter }) =>
  hub.store.read(() => {
    const agentKey =
      agent === undefined ? undefined : nameKey(agent) === HUMAN ? PERSON_KEY : hub.registry.find(agent, sender).key;
    return readHistory(hub.store, { ...filter, agentKey });
  }),
);

export const cancel = operation(byId, ({ hub, sender }, { id }) =>
  change(hub, id, (one) => hub.mailboxes.cancel(sender, one)),
);

export const reply = operation(
  byId.extend({ text: z.string().trim().min(1, 'the answer is empty') }),
  ({ hub, sender }, { id, text }) => {
    requireOwner(sender, 'answer a message to human');
    return change(hub, id, (one) => hub.person.reply(one, text));
  },
);

export const resume = operation(z.object({ thread: label }), ({ hub, sender }, { thread }) => {
  requireOwner(sender, 'resume a thread');
  return hub.store.write(() => hub.threads.resume(thread).map(toTask));
});

export const deadLetters = operation(paging, ({ hub }, page) =>
  hub.store.read(() => readHistory(hub.store, { ...page, place: 'dead' })),
);

export const retryDead = operation(byId, ({ hub, sender }, { id }) => {
  requireOwner(sender, 'retry a dead letter');
  return change(hub, id, (one) => {
    if (one.place !== 'dead')
      throw new SynapseError('CONFLICT', `Task ${id} is no dead letter. \`synapse dead list\` shows them.`);
    hub.ledger.revive(one);
  });
});

export const purgeDead = operation(z.object({}), ({ hub, sender }) => {
  requireOwner(sender, 'purge the dead letters');
  return hub.store.write(() => ({ purged: hub.store.tasks.purgeDead() }));
});

export const events = operation(z.object({ after: optional(count) }), async ({ hub, signal }, { after }) => {
  if (after === undefined) return { events: [], last: await hub.feed.last() };
  const page = await hub.feed.after(after, signal);
  return { events: page, last: page.at(-1)?.seq ?? after };
});

function change(hub: Hub, id: string, apply: (task: TaskRecord) => void): Promise<Task> {
  return hub.store.write(() => {
    const found = hub.ledger.get(id);
    apply(found);
    return toTask(found);
  });
}
