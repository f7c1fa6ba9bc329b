import { CODING_CLIS } from '../drivers/catalog.js';

interface Seat {
  name: string;
  profile: string;
  instructions?: string;
}

const CLIS = [...CODING_CLIS.keys()];

const ROLES = [
  ['developer', 'You make small, tested changes. When one is done, ask @reviewer to review it.'],
  ['reviewer', 'You review changes for faults and missing tests, and edit no files.'],
  ['tester', 'You try changes as a user would, and report exactly what you saw.'],
  ['writer', 'You keep the documentation true to the code.'],
] as const;

const HEAD = `# \`synapse up\` starts these agents, and \`synapse down\` stops them.
# An agent may also have: args, unit, groups, accept, cwd, port, and \`worktree: true\` for a git worktree of its own.
`;
const NO_CLI = `# No coding CLI was found. Once one is installed, add it with its profile: ${CLIS.join(', ')}.\n`;

/** A team that starts on this machine: a role for each coding CLI, or else two programs that need no account. */
export function firstTeam(isInstalled: (program: string) => boolean): { agents: Seat[]; text: string } {
  const found = CLIS.filter(isInstalled);
  // A single CLI also reviews its own work, as a second agent.
  const roles = ROLES.slice(0, Math.max(2, found.length));
  const agents: Seat[] =
    found.length === 0
      ? ['shell', 'node'].map((profile) => ({ name: profile, profile }))
      : roles.map(([name, instructions], index) => ({
          name,
          profile: found[index % found.length] ?? '',
          instructions,
        }));
  const entries = agents.map((seat) => {
    const keys = Object.entries(seat).map(([key, value]) => `${key}: ${value}`);
    return `  - ${keys.join('\n    ')}\n`;
  });
  return { agents, text: `${HEAD}${found.length === 0 ? NO_CLI : ''}agents:\n${entries.join('')}` };
}
