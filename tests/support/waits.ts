// Waits have no deadline of their own. One that is still open when its test fails says what it was waiting for.
import { setTimeout as delay } from 'node:timers/promises';
import { inspect } from 'node:util';

const SHOWN_CHARACTERS = 4000;
const SHOWN_WAITS = 10;
const LAST_LOOK_MS = 3000;

type Wait = { wanted: unknown; seen: () => unknown; origin: Error };

const open = new Set<Wait>();

/** Resolves as `wait` does. `seen` gives what was looked at last, or takes a last look. */
export async function waitFor<T>(wanted: unknown, seen: () => unknown, wait: () => Promise<T>): Promise<T> {
  const entry = { wanted, seen, origin: new Error() };
  open.add(entry);
  try {
    return await wait();
  } finally {
    open.delete(entry);
  }
}

/** Describes the waits that are open as errors, each with the stack of the line that began it. */
export function describeOpenWaits() {
  const errors = [...open].slice(-SHOWN_WAITS).map(async ({ wanted, seen, origin }) => {
    const last = await Promise.race([seen(), delay(LAST_LOOK_MS, 'no answer', { ref: false })]).catch(String);
    return {
      name: 'StillWaiting',
      message: `wanted: ${describe(wanted)}\nlast saw: ${describe(last)}`,
      stack: origin.stack.replace(/^.*\/tests\/support\/.*\n/gm, ''),
    };
  });
  return Promise.all(errors);
}

export function forgetOpenWaits() {
  open.clear();
}

function describe(value: unknown) {
  const text = ['string', 'function'].includes(typeof value) ? String(value) : inspect(value, { depth: 4 });
  const half = SHOWN_CHARACTERS / 2;
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, half)}\n…\n${text.slice(-half)}` : text || '(nothing)';
}
