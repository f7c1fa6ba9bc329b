import { EVERYONE, HUMAN, nameKey } from '../core/agent.js';
import { covers } from '../core/targets.js';
import { type TaskError, taskError } from '../core/task.js';
import type { MessageRow } from '../store/records.js';
import type { Hub } from './hub.js';
import type { Member } from './member.js';
import { GUEST, TOKEN } from './sender.js';
import { reaches } from './tokens.js';

export type Provenance = Pick<MessageRow, 'kind' | 'authority' | 'origin'>;

/**
 * Why an agent does not take a message, or undefined when it does. `accept` and a token's scope hold for the
 * thread's origin too, so nobody reaches further through another agent.
 */
export function refusal(hub: Hub, member: Member, message: Provenance): TaskError | undefined {
  // An agent always hears back about what it sent itself, unless it would run what it hears.
  if (message.kind !== 'message' && !member.traits.executes) return undefined;
  for (const authority of new Set([message.authority, message.origin])) {
    if (authority === HUMAN || authority === member.authority) continue;
    const token = hub.tokens.byAuthority(authority);
    if (authority.startsWith(TOKEN) && !(token && reaches(token, member))) {
      return taskError('PERMISSION_DENIED', `This thread was started with a token that does not reach ${member.name}.`);
    }
    if (member.traits.accept === null && !member.traits.executes) continue;

    const agent = hub.registry.byAuthority(authority);
    const name = agent?.name ?? token?.name ?? authority.replace(GUEST, '');
    const accepts = (word: string): boolean =>
      EVERYONE.includes(nameKey(word)) ||
      (agent ? covers(word, agent, member.traits.project) : nameKey(word) === nameKey(name));
    if (member.traits.accept?.some(accepts)) continue;
    const who = authority === message.authority ? name : `${name}, who started this thread`;
    return taskError(
      'PERMISSION_DENIED',
      `${member.name} takes no messages from ${who}. Start it with --accept ${name} to allow them.`,
    );
  }
  return undefined;
}
