import * as z from 'zod';
import { redactSharedTurn } from '../../hub/state/redaction.js';
import { runsElsewhere } from '../../hub/state/registry.js';
import { taskFor } from '../../hub/state/visibility.js';
import { HUMAN, nameKey } from '../../model/agent.js';
import { joinChunks } from '../../model/artifact.js';
import { SynapseError } from '../../model/errors.js';
import { checkMessageSize } from '../../model/size.js';
import { isFinished, type Task } from '../../model/task.js';
import { readHistory } from '../../store/history.js';
import { PERSON_KEY, type TaskRecord, toTask } from '../../store/records.js';
import { type Call, type Operation, operation, requireOwner } from '../define.js';
import { answerText, count, flag, label, optional, paging, taskQuery } from '../schemas.js';
import { answerQuestion } from './agents.js';

const byId = z.object({ id: label });

export const task = operation(
  byId.extend({ wait: optional(flag) }),
  async ({ hub, sender, signal }, { id, wait }) => {
    const { answers } = await hub.store.read(() => {
      const found = hub.lifecycle.get(id, sender);
      if (!wait) return { answers: [found] };
      const assignee = hub.registry.byKey(found.agentKey);
      if (assignee && !isFinished(found.state)) hub.waiters.refuseCycle(sender, [assignee]);
      return { answers: hub.waiters.wait(sender, [found], signal) };
    });
    return taskFor(sender, (await answers)[0] as TaskRecord);
  },
  'read',
);

export const tasks = operation(
  taskQuery,
  ({ hub, sender }, { agent, ...filter }) =>
    hub.store.read(() => {
      const agentKey =
        agent === undefined
          ? undefined
          : nameKey(agent) === HUMAN
            ? PERSON_KEY
            : hub.registry.findAnywhere(agent, sender).key;
      const page = readHistory(hub.store, { ...filter, agentKey, tokenAuthority: sender.token && sender.authority });
      return { ...page, tasks: page.tasks.map((one) => redactSharedTurn(sender, one)) };
    }),
  'read',
);

export const artifacts = operation(
  byId,
  ({ hub, sender }, { id }) =>
    hub.store.read(() =>
      joinChunks(
        hub.store.entries
          .of(hub.lifecycle.get(id, sender).seq)
          .flatMap((note) => ('artifact' in note ? note.artifact : [])),
      ),
    ),
  'read',
);

export const cancel = operation(
  byId,
  (call, { id }) => change(call, id, (one) => call.hub.cancellations.cancel(call.sender, one)),
  'send',
);

const answer = byId.extend({
  text: answerText,
  payload: z.unknown().optional(),
  question: z.string().optional(),
});

export const reply = operation(
  answer,
  async (call, { id, text, payload, question }) => {
    const { hub, sender } = call;
    checkMessageSize(text, hub.limits.message_bytes);
    const asking = await hub.store.read(() => hub.lifecycle.get(id, sender));
    if (asking.state !== 'input-required')
      throw new SynapseError('CONFLICT', `Task ${id} is ${asking.state}, and waits for no answer.`);
    if (asking.place === 'person' || asking.authority !== sender.authority) requireOwner(sender, 'answer this');
    if (question !== undefined && question !== asking.question)
      throw new SynapseError('NO_PROMPT', `${asking.recipient} no longer asks that.`);
    if (asking.place === 'person') return change(call, id, (one) => hub.threads.replyAsPerson(one, text));
    const asker = hub.registry.byKey(asking.agentKey);
    if (asker?.remote && !asker.traits.takesInput) throw runsElsewhere(asker);
    if (asker?.remote) return change(call, id, (one) => hub.joined().answer(one, text, payload));

    // It passes the queue, and is acknowledged only once the agent has it. The agent's next report may overtake this call.
    const link = asker?.link;
    if (!link) throw new SynapseError('AGENT_STOPPED', `${asking.recipient} cannot be reached just now.`);
    if (asker.prompt?.kind === 'question') {
      await answerQuestion(call, { agent: asker.id, prompt: asker.prompt.id, text });
      return hub.store.read(() => taskFor(sender, hub.lifecycle.get(id)));
    }
    if (!asker.traits.takesInput) {
      throw new SynapseError(
        'CONFLICT',
        `${asking.recipient} waits for the person, who answers in its terminal or with \`synapse approve\`.`,
      );
    }
    await change(call, id, (one) => hub.lifecycle.keep(one, { answer: text, payload }));
    await link.call('input', { taskId: id, text });
    return hub.store.read(() => taskFor(sender, hub.lifecycle.get(id)));
  },
  'send',
);

export const resume = operation(z.object({ thread: label }), ({ hub, sender }, { thread }) => {
  requireOwner(sender, 'resume a thread');
  return hub.store.write(() => hub.threads.resume(thread).map(toTask));
});

export const forget = operation(z.object({ thread: label }), async ({ hub, sender }, { thread }) => {
  requireOwner(sender, 'delete a thread');
  const threadId = await hub.store.read(() => hub.store.tasks.byId(thread)?.threadId ?? thread);
  return { threadId, tasks: await hub.threads.forget(sender, threadId) };
});

export const deadLetters = operation(paging, ({ hub }, page) =>
  hub.store.read(() => readHistory(hub.store, { ...page, place: 'dead' })),
);

export const retryDead = onDeadLetter('retry a dead letter', ({ hub }, one) => hub.retries.sendAgain(one));

export const discardDead = onDeadLetter('discard a dead letter', ({ hub }, one) => hub.lifecycle.discard(one));

export const purgeDead = operation(z.object({}), ({ hub, sender }) => {
  requireOwner(sender, 'purge the dead letters');
  return hub.store.write(() => ({ purged: hub.lifecycle.discardAll() }));
});

export const events = operation(z.object({ after: optional(count) }), async ({ hub, signal }, { after }) => {
  if (after === undefined) return { events: [], last: await hub.eventLog.last() };
  const page = await hub.eventLog.after(after, signal);
  return { events: page, last: page.at(-1)?.seq ?? after };
});

function onDeadLetter(action: string, apply: (call: Call, task: TaskRecord) => void): Operation<Task> {
  return operation(byId, (call, { id }) => {
    requireOwner(call.sender, action);
    return change(call, id, (one) => {
      if (one.place !== 'dead')
        throw new SynapseError('CONFLICT', `Task ${id} is no dead letter. \`synapse dead list\` shows them.`);
      apply(call, one);
    });
  });
}

function change({ hub, sender }: Call, id: string, apply: (task: TaskRecord) => void): Promise<Task> {
  return hub.store.write(() => {
    const found = hub.lifecycle.get(id, sender);
    apply(found);
    return taskFor(sender, found);
  });
}
