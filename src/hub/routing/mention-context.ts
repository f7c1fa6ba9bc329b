import type { Limits } from '../../model/config.js';
import type { Delivery } from '../../model/driver.js';
import type { AgentEntry } from '../state/agent-entry.js';

// The most that one UTF-16 unit takes in UTF-8.
const BYTES_PER_CHAR = 3;

/**
 * What travels with each of a turn's `count` mentions: the end of `rest`, and from a model all that came before too.
 * Each message stores its own copy, so the copies together stay within the size of one reply.
 */
export function contextOf(speaker: AgentEntry, rest: string, count: number, limits: Limits): Delivery['context'] {
  const { cwd } = speaker.traits;
  const quote = lastChars(rest, limits.context_chars);
  const before = rest.slice(0, rest.length - quote.length);
  if (!speaker.usesModel || before === '') return { cwd, quote };
  const room = Math.floor(Math.min(limits.message_bytes, limits.reply_bytes / count));
  if (Buffer.byteLength(before) <= room) return { cwd, quote, earlier: before };
  const kept = lastChars(before, Math.floor(room / BYTES_PER_CHAR));
  const note = `(The first ${before.length - kept.length} characters were too many to send. Ask ${speaker.name} for them.)`;
  return { cwd, quote, earlier: `${note}\n${kept}` };
}

function lastChars(text: string, most: number): string {
  return text.slice(Math.max(text.length - most, 0)).replace(/^\p{Surrogate}/u, '');
}
