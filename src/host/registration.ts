import type { Registration } from '../protocol/rpc.js';
import { projectOf } from '../system/project.js';
import type { HostSpec } from './spec.js';

export function registrationOf(
  { profile, name, port, unit, groups, accept, cwd, replaces, pane }: HostSpec,
  socket: string | null,
): Registration {
  const codingCli = profile.driver !== 'prompt';
  const { enabled, anywhere, ignore_patterns } = profile.output_routing;
  return {
    name,
    replaces,
    port,
    firstPort: profile.first_port,
    traits: {
      profile: profile.name,
      unit,
      groups,
      capabilities: profile.capabilities,
      accept: accept ?? profile.accept,
      executes: profile.executes,
      cwd,
      project: projectOf(cwd),
      concurrency: 1,
      source: codingCli ? 'prose' : 'output',
      foldsUpdates: codingCli,
      routing: { enabled, anywhere, ignore_patterns },
      detection: profile.error_detection,
      steers: codingCli && !pane,
      ssl: profile.ssl.enabled ? profile.ssl : undefined,
      hostPid: process.pid,
      socket,
    },
  };
}
