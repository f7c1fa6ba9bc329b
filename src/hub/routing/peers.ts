import { type Colleague, roleIn } from '../../model/colleague.js';
import type { AgentEntry } from '../state/agent-entry.js';
import type { Registry } from '../state/registry.js';
import { agentSender } from '../state/sender.js';

/** The running agents that this one can call by name, those of its own project first. */
export function peersOf(agent: AgentEntry, registry: Registry): Colleague[] {
  const near = (other: AgentEntry): boolean => !other.remote && other.traits.project === agent.traits.project;
  const running = registry
    .visibleTo(agentSender(agent, null))
    .filter((other) => other !== agent && other.status !== 'stopped');
  return [...running.filter(near), ...running.filter((other) => !near(other) && (other.named || other.remote))].map(
    ({ name, traits, record }) => ({
      name,
      profile: traits.profile,
      role: roleIn(record.relaunch?.instructions, traits.capabilities),
    }),
  );
}
