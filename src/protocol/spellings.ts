// Every other way in which a caller may write a public field. Past the API, each field has one spelling.
// Priorities are read by model/priority.ts, which flags and mentions share.
import { AGENT_STATUSES, type AgentStatus } from '../model/agent.js';

/** The word that is meant, in any case, and with "-" or "_". */
export function readWord<Word extends string>(text: string, words: readonly Word[]): Word | undefined {
  const plain = (word: string): string => word.toLowerCase().replaceAll('_', '-');
  return words.find((word) => plain(word) === plain(text));
}

/** One status, or `running` for each that takes messages. */
export function readStatuses(text: string): readonly AgentStatus[] | undefined {
  if (text.toLowerCase() === 'running') return ['idle', 'busy', 'waiting'];
  const status = readWord(text, AGENT_STATUSES);
  return status && [status];
}

/** A time in ISO 8601, as milliseconds. */
export function readTime(text: string): number | undefined {
  return (/^\d{4}\D/.test(text) && Date.parse(text)) || undefined;
}

export function contentOf({ content, message }: { content?: string; message?: string }): string | undefined {
  return content ?? message;
}

export function senderOf({
  sender,
  metadata,
}: {
  sender?: string;
  metadata?: { sender?: string };
}): string | undefined {
  return sender ?? metadata?.sender;
}

export function priorityOf<T>({ priority, metadata }: { priority?: T; metadata?: { priority?: T } }): T | undefined {
  return metadata?.priority ?? priority;
}

/** The earlier of a message's expiry and the end of its time to live. */
export function expiryOf(message: { metadata?: { expiry?: number }; options?: { ttl?: number } }): number | undefined {
  const { metadata, options } = message;
  const ends = [metadata?.expiry, options?.ttl ? Date.now() + options.ttl : undefined].filter((at) => at !== undefined);
  return ends.length > 0 ? Math.min(...ends) : undefined;
}

/** Text, or an A2A message in its place. */
export function textOf(message: string | { parts: ({ text: string } | { data: unknown })[] }): string {
  if (typeof message === 'string') return message;
  return message.parts.map((part) => ('text' in part ? part.text : JSON.stringify(part.data))).join('\n');
}
