import { connectRemote } from '../drivers/a2a/connect.js';
import { Contexts } from '../drivers/a2a/contexts.js';
import { RemoteTask } from '../drivers/a2a/remote-task.js';
import { type Agent, FIRST_AGENT_PORT } from '../model/agent.js';
import type { Registration } from '../protocol/rpc.js';
import { traitsWith } from '../protocol/traits.js';
import { Home, sha256 } from '../system/home.js';
import { projectOf } from '../system/project.js';
import type { RemoteSpec } from './remote-spec.js';
import { hostWorker } from './worker.js';

const PROFILE = 'a2a';
const CONCURRENCY = 8;

/** Makes this process stand in for a remote A2A agent at the hub. */
export async function hostRemoteAgent(spec: RemoteSpec): Promise<Agent> {
  const home = new Home(spec.home);
  const remote = await connectRemote(spec.access);
  const contexts = new Contexts(home.file('remote', `${sha256(`${spec.name} ${spec.access.url}`).slice(0, 16)}.json`));
  const timeout = spec.access.connectTimeout;
  return hostWorker(
    home,
    registrationOf(spec, remote.skills),
    { profile: PROFILE, args: [], conversation: null, remote: spec.remote },
    ({ task, origin }, { report, log }) => new RemoteTask(task, origin, { remote, contexts, timeout, report, log }),
  );
}

function registrationOf({ name, unit, groups, accept, cwd }: RemoteSpec, capabilities: string[]): Registration {
  return {
    name,
    port: null,
    firstPort: FIRST_AGENT_PORT,
    // Routing stays off: words from outside the machine reach only whoever asked for them.
    traits: traitsWith({
      profile: PROFILE,
      unit,
      groups,
      capabilities,
      accept,
      cwd,
      project: projectOf(cwd),
      concurrency: CONCURRENCY,
      takesInput: true,
      hostPid: process.pid,
    }),
  };
}
