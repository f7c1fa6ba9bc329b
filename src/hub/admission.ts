import { EVERYONE, HUMAN, nameKey } from '../core/agent.js';
import { covers } from '../core/targets.js';
import { type TaskError, taskError } from '../core/task.js';
import type { MessageRow } from '../store/records.js';
import type { Member } from './member.js';
import type { Registry } from './registry.js';
import { GUEST } from './sender.js';

/** Why an agent does not take a message, or undefined when it does. `accept` holds for the thread's origin too. */
export function refusal(registry: Registry, member: Member, message: MessageRow): TaskError | undefined {
  const { accept, executes, project } = member.traits;
  // An agent always hears back about what it sent itself, unless it would run what it hears.
  if (!executes && (accept === null || message.kind !== 'message')) return undefined;

  const words = accept ?? [];
  const accepted = (authority: string): boolean => {
    if (authority === HUMAN || authority === member.authority) return true;
    const sender = registry.byAuthority(authority);
    if (words.some((word) => nameKey(GUEST + word) === nameKey(authority))) return true;
    return words.some((word) => EVERYONE.includes(nameKey(word)) || (sender && covers(word, sender, project)));
  };
  const stranger = [message.authority, message.origin].find((authority) => !accepted(authority));
  if (stranger === undefined) return undefined;

  const name = registry.byAuthority(stranger)?.name ?? stranger.replace(GUEST, '');
  const who = stranger === message.authority ? name : `${name}, who started this thread`;
  return taskError(
    'PERMISSION_DENIED',
    `${member.name} takes no messages from ${who}. Start it with --accept ${name} to allow them.`,
  );
}
