import type { AgentTraits } from './rpc.js';

/** The traits of an agent that differs in these from the plainest one: it answers in prose, one task at a time. */
export function traitsWith(own: Pick<AgentTraits, 'profile'> & Partial<AgentTraits>): AgentTraits {
  return {
    unit: null,
    groups: [],
    capabilities: [],
    accept: null,
    executes: false,
    cwd: '',
    project: null,
    concurrency: 1,
    source: 'prose',
    foldsUpdates: false,
    routing: { enabled: false, anywhere: false, ignore_patterns: [] },
    detection: { enabled: true, additional_patterns: [] },
    hostPid: null,
    socket: null,
    ...own,
  };
}
