import * as z from 'zod';
import { unreachable } from '../../hub/agents/sessions.js';
import type { Member } from '../../hub/state/agent-entry.js';
import { agentFor } from '../../hub/state/visibility.js';
import { SynapseError } from '../../model/errors.js';
import { checkMessageSize } from '../../model/size.js';
import { readHistory } from '../../store/history.js';
import { afterAwake } from '../../system/awake.js';
import { linkOf } from '../agent-link.js';
import { type Call, type Operation, operation, requireOwner } from '../define.js';
import { agentQuery, label, questionAnswer, seenPrompt } from '../schemas.js';

// Longer than a host gives its program to end. A host that is silent for this long is suspended.
const ANSWER_MS = 15_000;
const DEFAULT_PAGE = 500;

const byAgent = z.object({ agent: label });

export const overview = operation(
  z.object({}),
  ({ hub, sender }) =>
    hub.store.read(() => ({
      agents: hub.registry.visibleTo(sender).map((member) => agentFor(sender, member)),
      forHuman: sender.token ? [] : readHistory(hub.store, { place: 'person' }).tasks,
    })),
  'read',
);

export const agents = operation(
  agentQuery,
  ({ hub, sender }, { status, cursor = '0', limit = DEFAULT_PAGE }) =>
    hub.store.read(() => {
      const rest = hub.registry
        .visibleTo(sender)
        .filter((member) => member.key > Number(cursor) && (status?.includes(member.status) ?? true));
      const page = rest.slice(0, limit);
      return {
        agents: page.map((member) => agentFor(sender, member)),
        next: rest.length > limit ? String(page.at(-1)?.key) : null,
      };
    }),
  'read',
);

export const agent = operation(
  byAgent,
  ({ hub, sender }, { agent: word }) => hub.store.read(() => agentFor(sender, hub.registry.findAnywhere(word, sender))),
  'read',
);

export const screen = onAgent(null, async (member) => ({
  screen: await inTime(member, linkOf(member).call('screen', {})),
}));

export const launchOf = onAgent('attach to an agent or start one', async (member) => {
  const { traits, named, relaunch } = member.record;
  return { agent: member.view(), traits, named, relaunch };
});

export const answer = operation(
  byAgent.extend({ allow: z.boolean(), ...seenPrompt.shape }),
  async ({ hub, sender }, { agent: word, allow, question, prompt }) => {
    requireOwner(sender, 'answer a permission prompt');
    const member = hub.registry.find(word, sender);
    if (question !== undefined && ![...member.open.keys()].some((id) => hub.ledger.get(id).question === question))
      throw new SynapseError('NO_PROMPT', `${member.name} no longer asks that.`);
    const link = linkOf(member);
    if (prompt !== undefined) requirePrompt(member, prompt);
    // The agent looks again just before it presses a key.
    const seen = prompt ?? (question === undefined ? undefined : member.prompt?.id);
    await inTime(member, link.call('answer', { allow, prompt: seen }));
    return hub.store.read(() => member.view());
  },
);

export const answerQuestion = operation(
  byAgent.extend(questionAnswer.shape),
  async ({ hub, sender }, { agent: word, prompt, text }) => {
    requireOwner(sender, "answer a program's question");
    checkMessageSize(text, hub.limits.message_bytes);
    const member = hub.registry.find(word, sender);
    const link = linkOf(member);
    requirePrompt(member, prompt);
    await inTime(member, link.call('answerQuestion', { prompt, text }));
    return hub.store.read(() => member.view());
  },
);

export const stop = onAgent('stop an agent', async (member, { hub, signal }) => {
  await inTime(member, hub.runs.stop(member, signal));
  return member.view();
});

export const restart = onAgent('restart an agent', async (member, { hub }) => {
  await inTime(member, linkOf(member).call('restart', {}));
  await hub.store.write(() => hub.retries.resume(member));
  return member.view();
});

/** An agent of a node that is gone can be removed too. */
export const remove = operation(byAgent, async ({ hub, sender, signal }, { agent: word }) => {
  requireOwner(sender, 'remove an agent');
  const member = hub.registry.findAnywhere(word, sender);
  await inTime(member, hub.runs.stop(member, signal));
  await hub.store.write(() => hub.registry.remove(member));
  return member.view();
});

function requirePrompt({ name, prompt }: Member, id: string): void {
  if (prompt?.id !== id) throw new SynapseError('NO_PROMPT', `${name} no longer asks that. See \`synapse list\`.`);
}

function onAgent<Result>(
  ownersAction: string | null,
  run: (member: Member, call: Call) => Promise<Result>,
): Operation<Result> {
  return operation(byAgent, (call, { agent: word }) => {
    if (ownersAction) requireOwner(call.sender, ownersAction);
    return run(call.hub.registry.find(word, call.sender), call);
  });
}

function inTime<T>(member: Member, answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const callOff = afterAwake(ANSWER_MS, () => reject(unreachable(member)));
    answer.then(resolve, reject).finally(callOff);
  });
}
