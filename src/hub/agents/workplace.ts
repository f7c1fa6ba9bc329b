import { once } from 'node:events';
import { hasCode, SynapseError } from '../../model/errors.js';
import { CONNECTION_LOST } from '../../protocol/peer.js';
import type { Workplace } from '../../protocol/rpc.js';
import type { Store } from '../../store/store.js';
import type { AgentEntry } from '../state/agent-entry.js';
import type { EventLog } from '../state/event-log.js';

/** Without an environment, the hub's own is used. */
type Place = Partial<Workplace>;

/**
 * Where an agent works now. Only its run knows, as the environment is never stored, so this waits for an agent that
 * is expected back, and throws once that run has ended.
 */
export async function workplaceOf(
  { store, eventLog }: { store: Store; eventLog: EventLog },
  agent: AgentEntry,
  signal: AbortSignal,
): Promise<Place> {
  const { run } = agent.record;
  const canceled = once(signal, 'abort').then(() => Promise.reject<Place>(signal.reason));
  canceled.catch(() => {});
  while (agent.record.running && agent.record.run === run) {
    const { link } = agent;
    const seen = store.events.last();
    try {
      if (link) return await Promise.race([link.call('workplace', {}), canceled]);
    } catch (error) {
      // A terminal agent has a place on this machine. One that cannot name it must not be checked somewhere else.
      if (hasCode(error, 'UNSUPPORTED') && agent.traits.socket === null) return { cwd: agent.traits.cwd };
      if (!hasCode(error, CONNECTION_LOST)) throw error;
    }
    // To join and to stop are both events.
    await eventLog.after(seen, signal);
  }
  throw new SynapseError('AGENT_EXITED', `${agent.name} stopped, and its environment went with it.`);
}
