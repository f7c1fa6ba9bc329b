import { nameKey } from '../../src/model/agent.js';
import type { Priority } from '../../src/model/priority.js';
import { call } from './api.js';
import { draft } from './drafts.js';

interface Message {
  target: string[];
  content: string;
  priority: Priority;
  threadId?: string;
}

/** A send that the hub has not confirmed, and the draft that it came from. */
interface Attempt {
  id: string;
  place: string;
  draftHash: string;
}

/**
 * A send whose response was lost may have been stored. So its id is kept until a response comes, and the same text to
 * the same agents goes under that id, from whichever view. The hub stores it once.
 */
export async function sendOnce(message: Message, place: string): Promise<'sent' | 'arrivedBefore' | 'nobody'> {
  const target = message.target.map(nameKey).sort();
  const draftHash = await hashOf(draft(place).value);
  const key = `synapse.unconfirmed.${await hashOf(JSON.stringify([target, message.content]))}`;
  const earlier: Attempt | null = JSON.parse(sessionStorage.getItem(key) ?? 'null');
  const attempt = earlier ?? { id: crypto.randomUUID(), place, draftHash };
  sessionStorage.setItem(key, JSON.stringify(attempt));

  const { id } = attempt;
  const arrived = earlier !== null && (await call('GET /api/tasks', { message: id, limit: 1 })).tasks.length > 0;
  const stored = arrived || (await call('POST /api/messages', { ...message, target, id })).tasks.length > 0;
  if (stored && attempt.place !== place) {
    const first = draft(attempt.place);
    if ((await hashOf(first.value)) === attempt.draftHash) first.value = '';
  }
  sessionStorage.removeItem(key);
  return arrived ? 'arrivedBefore' : stored ? 'sent' : 'nobody';
}

async function hashOf(text: string): Promise<string> {
  const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));
  return btoa(String.fromCharCode(...new Uint8Array(hash)));
}
