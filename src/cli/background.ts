import type { Agent } from '../core/agent.js';
import { Home } from '../core/home.js';
import { launch } from '../core/launch.js';
import { connectHere } from './connection.js';

/** Starts a host of its own for the agent, and returns the agent once it is ready or needs a person. */
export async function startInBackground<Spec extends { home: string }>(spec: Spec): Promise<Agent> {
  const home = new Home(spec.home);
  home.create();
  const id = await launch<string>(
    { entry: 'host.js', env: process.env, logFile: home.file('logs', 'hosts.log') },
    spec,
  );
  return connectHere().call('agent', { agent: id });
}

export function describeStart({ name, id, status, waitingFor }: Agent): string {
  const needed =
    status === 'waiting' || status === 'starting' ? ` It waits for ${waitingFor}: see \`synapse attach ${name}\`.` : '';
  return `${name} (${id}) is ${status}.${needed}`;
}
