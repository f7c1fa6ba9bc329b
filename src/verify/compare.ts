import { brief, type Json, JsonNumber } from './exact-json.js';

export interface Difference {
  path: (string | number)[];
  claimed: Json;
  /** Undefined where the other side has no such key. */
  actual: Json | undefined;
}

const SHARED_CHARS_SHOWN = 40;

/** The first claimed value that the other side lacks or has otherwise. */
export function firstDifference(claimed: Json, actual: Json): Difference | undefined {
  return compare(claimed, actual, false);
}

/** The same, among the places that both sides have. */
export function firstContradiction(claimed: Json, actual: Json): Difference | undefined {
  return compare(claimed, actual, true);
}

function compare(claimed: Json, actual: Json | undefined, sharedOnly: boolean): Difference | undefined {
  const within = (members: Iterable<[string | number, Json]>, other: (step: never) => Json | undefined) => {
    for (const [step, item] of members) {
      const found = compare(item, other(step as never), sharedOnly);
      if (found) return { ...found, path: [step, ...found.path] };
    }
    return undefined;
  };
  if (actual === undefined && sharedOnly) return undefined;
  if (claimed instanceof Map && actual instanceof Map) return within(claimed, (key) => actual.get(key));
  if (Array.isArray(claimed) && Array.isArray(actual) && claimed.length === actual.length)
    return within(claimed.entries(), (index) => actual[index]);
  const same =
    claimed instanceof JsonNumber && actual instanceof JsonNumber ? claimed.equals(actual) : claimed === actual;
  return same ? undefined : { path: [], claimed, actual };
}

/** An empty array says that there are none. An empty object says nothing, since objects may leave keys out. */
export function claimsSomething(value: Json): boolean {
  if (value instanceof Map) return [...value.values()].some(claimsSomething);
  return !Array.isArray(value) || value.length === 0 || value.some(claimsSomething);
}

/** Names the place and both values. `other` is what the claim was compared with. */
export function describeDifference(
  { path, claimed, actual }: Difference,
  key: string | undefined,
  other: string,
): string {
  const steps = (key === undefined ? path : [key, ...path]).map((step) =>
    typeof step === 'number' ? `[${step}]` : /^[\p{L}_][\p{L}\d_]{0,80}$/u.test(step) ? `.${step}` : `[${brief(step)}]`,
  );
  const place = `DATA${steps.join('')}`;
  if (actual === undefined) return `${place} is ${brief(claimed)}, but ${other} has no such key.`;
  if (Array.isArray(claimed) && Array.isArray(actual))
    return `${place} has length ${claimed.length}: ${brief(claimed)}, but ${other} has ${actual.length}: ${brief(actual)}.`;
  const [ours, theirs] =
    typeof claimed === 'string' && typeof actual === 'string' ? nearParting(claimed, actual) : [claimed, actual];
  return `${place} is ${brief(ours)}, but ${other} has ${brief(theirs)}.`;
}

/** Long texts are shown from just before their first difference. */
function nearParting(one: string, other: string): [string, string] {
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  const from = shared - SHARED_CHARS_SHOWN;
  return from > SHARED_CHARS_SHOWN ? [`…${one.slice(from)}`, `…${other.slice(from)}`] : [one, other];
}
