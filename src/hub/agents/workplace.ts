import { once } from 'node:events';
import { hasCode, SynapseError } from '../../model/errors.js';
import { CONNECTION_LOST } from '../../protocol/peer.js';
import type { Workplace } from '../../protocol/rpc.js';
import type { Hub } from '../hub.js';
import type { Member } from '../state/agent-entry.js';

/** Without an environment, the hub's own is used. */
type Place = Partial<Workplace>;

/**
 * Where an agent works now. Only its run knows, as the environment is never stored, so this waits for an agent that
 * is expected back, and throws once that run has ended.
 */
export async function workplaceOf({ store, feed }: Hub, member: Member, signal: AbortSignal): Promise<Place> {
  const { run } = member.record;
  const calledOff = once(signal, 'abort').then(() => Promise.reject<Place>(signal.reason));
  calledOff.catch(() => {});
  while (member.record.running && member.record.run === run) {
    const { link } = member;
    const seen = store.events.last();
    try {
      if (link) return await Promise.race([link.call('workplace', {}), calledOff]);
    } catch (error) {
      // A terminal agent has a place on this machine. One that cannot name it must not be checked somewhere else.
      if (hasCode(error, 'UNSUPPORTED') && member.traits.socket === null) return { cwd: member.traits.cwd };
      if (!hasCode(error, CONNECTION_LOST)) throw error;
    }
    // To join and to stop are both events.
    await feed.after(seen, signal);
  }
  throw new SynapseError('AGENT_EXITED', `${member.name} stopped, and its environment went with it.`);
}
