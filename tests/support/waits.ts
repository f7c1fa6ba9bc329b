// Waits have no deadline of their own. One that is still open when its test fails says what it was waiting for.
import { inspect } from 'node:util';

const SHOWN_CHARACTERS = 4000;

type Wait = { wanted: unknown; seen: () => unknown; origin: Error };

const open = new Set<Wait>();

/** Resolves as `wait` does. `seen` gives what was looked at last. */
export async function waitFor<T>(wanted: unknown, seen: () => unknown, wait: () => Promise<T>): Promise<T> {
  const entry = { wanted, seen, origin: new Error() };
  open.add(entry);
  try {
    return await wait();
  } finally {
    open.delete(entry);
  }
}

/** Describes the waits that are open, each with the stack of the line that began it, and forgets them. */
export function takeOpenWaits() {
  const waits = [...open];
  open.clear();
  return waits.map(({ wanted, seen, origin }) => ({
    name: 'StillWaiting',
    message: `wanted: ${describe(wanted)}\nlast saw: ${describe(seen())}`,
    stack: origin.stack.replace(/^.*\/tests\/support\/.*\n/gm, ''),
  }));
}

function describe(value: unknown) {
  const text = ['string', 'function'].includes(typeof value) ? String(value) : inspect(value, { depth: 4 });
  const half = SHOWN_CHARACTERS / 2;
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, half)}\n…\n${text.slice(-half)}` : text || '(nothing)';
}
