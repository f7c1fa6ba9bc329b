import { computed } from '@preact/signals';
import { type Agent, HUMAN, SYSTEM } from '../../src/model/agent.js';
import type { Task } from '../../src/model/task.js';
import type { ThreadSummary } from '../../src/protocol/dashboard.js';
import { words } from '../words/index.js';
import { agents, agentsNamed, agentWithId } from './team.js';

/** One end of a message. The id is null for all but an agent that still exists. */
export interface Party {
  name: string;
  id: string | null;
}

const projects = computed(() => [...new Set(agents.value?.flatMap(({ project }) => project ?? []))]);

export function senderOf({ from, senderId }: Pick<Task, 'from' | 'senderId'>): Party {
  return { name: from, id: senderId };
}

export function recipientOf({ to, agentId }: Pick<Task, 'to' | 'agentId'>): Party {
  return { name: to, id: agentId };
}

export function partiesOf({
  participants,
  participantIds,
}: Pick<ThreadSummary, 'participants' | 'participantIds'>): Party[] {
  return participants.map((name, index) => ({ name, id: participantIds[index] ?? null }));
}

export function keyOf({ name, id }: Party): string {
  return id ?? name;
}

/** The name, and where another agent has it too, what tells the two apart. */
export function shownName({ name, id }: Party): string {
  const t = words();
  if (name === HUMAN) return t.you;
  if (name === SYSTEM || agentsNamed(name).every((other) => other.id === id)) return name;
  const agent = agentWithId(id);
  // It was removed, or is a client that goes by an agent's name.
  return agent ? `${name} (${projectName(agent)})` : t.unlisted(name);
}

export function shownNames(parties: Party[]): string {
  return parties.map(shownName).join(', ');
}

/** As much of the end of the project's path as no other project has. */
export function projectName({ project, node, id }: Agent): string {
  // Another node does not tell its folders.
  if (project === null) return node === null ? words().noProject : id;
  const folders = project.split('/');
  const ends = folders.map((_, count) => folders.slice(-1 - count).join('/'));
  const isOwn = (end: string): boolean => projects.value.every((one) => one === project || !one.endsWith(`/${end}`));
  return ends.find(isOwn) ?? project;
}
