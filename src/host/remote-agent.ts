import { connectRemote } from '../drivers/a2a/connect.js';
import { Contexts } from '../drivers/a2a/contexts.js';
import { RemoteTask } from '../drivers/a2a/remote-task.js';
import type { Agent } from '../model/agent.js';
import type { Registration } from '../protocol/rpc.js';
import { Home, sha256 } from '../system/home.js';
import { projectOf } from '../system/project.js';
import type { RemoteSpec } from './remote-spec.js';
import { standInFor } from './stand-in.js';

const PROFILE = 'a2a';
const FIRST_PORT = 8140;
const CONCURRENCY = 8;

/** Makes this process stand in for a remote A2A agent at the hub. */
export async function standIn(spec: RemoteSpec): Promise<Agent> {
  const home = new Home(spec.home);
  const remote = await connectRemote(spec.access);
  const contexts = new Contexts(home.file('remote', `${sha256(`${spec.name} ${spec.access.url}`).slice(0, 16)}.json`));
  const timeout = spec.access.connectTimeout;
  return standInFor({
    home,
    registration: registrationOf(spec, remote.skills),
    relaunch: { profile: PROFILE, args: [], conversation: null, remote: spec.remote },
    begin: ({ task, origin }, { report, log }) =>
      new RemoteTask(task, origin, { remote, contexts, timeout, report, log }),
  });
}

function registrationOf({ name, unit, groups, accept, cwd }: RemoteSpec, capabilities: string[]): Registration {
  return {
    name,
    port: null,
    firstPort: FIRST_PORT,
    traits: {
      profile: PROFILE,
      unit,
      groups,
      capabilities,
      accept,
      executes: false,
      cwd,
      project: projectOf(cwd),
      concurrency: CONCURRENCY,
      source: 'prose',
      foldsUpdates: false,
      takesInput: true,
      // Words from outside the machine reach only whoever asked for them.
      routing: { enabled: false, anywhere: false, ignore_patterns: [] },
      detection: { enabled: true, additional_patterns: [] },
      hostPid: process.pid,
      socket: null,
    },
  };
}
