import { existsSync } from 'node:fs';
import { type Agent, nameKey } from '../model/agent.js';
import { SynapseError } from '../model/errors.js';
import { projectOf } from '../system/project.js';
import type { Team, TeamMember } from '../workflow/team-file.js';

export const TEAM_FILE = ['[file]', 'the team file', 'team.yaml'] as const;

export async function loadTeam(file: string): Promise<Team> {
  if (!existsSync(file))
    throw new SynapseError(
      'INVALID_FILE',
      `There is no ${file}. Name a team file, or write one with \`synapse init\`.`,
    );
  return (await import('../workflow/team-file.js')).readTeam(file);
}

export function runningNamesakes({ name }: TeamMember, agents: Agent[]): Agent[] {
  return agents.filter((agent) => agent.status !== 'stopped' && nameKey(agent.name) === nameKey(name));
}

/** Another project may run an agent of the same name, which is not this team's to use or stop. */
export function isInItsProject({ cwd }: TeamMember, agent: Agent): boolean {
  return existsSync(cwd) ? agent.project === projectOf(cwd) : agent.cwd === cwd;
}
