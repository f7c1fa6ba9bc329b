import { signal } from '@preact/signals';
import { type Agent, nameKey } from '../../src/core/agent.js';
import type { Needs } from '../../src/core/dashboard-wire.js';
import { get } from './api.js';
import { follow } from './changes.js';

/** These are undefined until the hub has answered. */
export const agents = signal<Agent[] | undefined>(undefined);
export const needs = signal<Needs | undefined>(undefined);

export function followTeam(): void {
  const always = { concerns: () => true };
  follow(async () => {
    const all: Agent[] = [];
    let cursor: string | null = null;
    do {
      const page: { agents: Agent[]; next: string | null } = await get('/api/agents', { cursor });
      all.push(...page.agents);
      cursor = page.next;
    } while (cursor !== null);
    agents.value = all;
  }, always);
  follow(async () => {
    needs.value = await get<Needs>('/api/needs');
  }, always);
}

export function agentsNamed(name: string): Agent[] {
  return (agents.value ?? []).filter((agent) => nameKey(agent.name) === nameKey(name));
}

/** The page belongs to no project, so where two projects use a name, only the id means one agent. */
export function addressOf(agent: Agent): string {
  return agentsNamed(agent.name).length > 1 ? agent.id : agent.name;
}
