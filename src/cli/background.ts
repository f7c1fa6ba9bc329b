import { kindOf } from '../drivers/catalog.js';
import type { RemoteSpec } from '../host/remote-spec.js';
import type { HostSpec } from '../host/spec.js';
import type { Agent } from '../model/agent.js';
import { Home } from '../system/home.js';
import { launch } from '../system/launch.js';
import { connectHere } from './connection.js';

// Left alone, V8 doubles its young generation in steps, to 32 MB in each of what may be a hundred hosts.
const HOST_FLAGS = ['--max-semi-space-size=2'];

/** Starts a host of its own for the agent, and returns the agent once it is ready or needs a person. */
export async function startInBackground(spec: HostSpec | RemoteSpec): Promise<Agent> {
  const home = new Home(spec.home);
  home.create();
  const entry = !('remote' in spec) && kindOf(spec.profile).runs === 'terminal' ? 'pty-host.js' : 'host.js';
  const id = await launch<string>(
    { entry, nodeFlags: HOST_FLAGS, env: process.env, logFile: home.file('logs', 'hosts.log') },
    spec,
  );
  return connectHere().call('agent', { agent: id });
}

export function describeStart({ name, id, status, waitingFor }: Agent): string {
  const needed =
    status === 'waiting' || status === 'starting' ? ` It waits for ${waitingFor}: see \`synapse attach ${id}\`.` : '';
  return `${name} (${id}) is ${status}.${needed}`;
}
