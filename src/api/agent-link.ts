import { SynapseError } from '../core/errors.js';
import type { Peer } from '../core/peer.js';
import type { AgentMethods } from '../core/wire.js';
import type { Member } from '../hub/member.js';

export function linkOf({ link, name, id }: Member): Peer<AgentMethods> {
  if (!link)
    throw new SynapseError('AGENT_STOPPED', `${name} is not running. \`synapse restart ${id}\` starts it again.`);
  return link;
}
