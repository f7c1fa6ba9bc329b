import type { AgentEntry } from '../hub/state/agent-entry.js';
import { SynapseError } from '../model/errors.js';
import type { Peer } from '../protocol/peer.js';
import type { AgentMethods } from '../protocol/rpc.js';

export function linkOf({ link, name, id }: AgentEntry): Peer<AgentMethods> {
  if (!link)
    throw new SynapseError('AGENT_STOPPED', `${name} is not running. \`synapse restart ${id}\` starts it again.`);
  return link;
}
