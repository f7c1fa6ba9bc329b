import { randomUUID } from 'node:crypto';

/** Short enough to type, and ordered by time, so that new rows land together in an index. */
export function newId(): string {
  return Date.now().toString(36) + randomUUID().slice(-12);
}
