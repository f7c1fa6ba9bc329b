import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'comment-json';

type Settings = Record<string, unknown>;

interface Change {
  parents: string[];
  key: string;
  /** Undefined removes the key. */
  value: unknown;
}

/**
 * Gemini CLI saves all the settings that it has in memory, however old. This makes only what it changed in the user's
 * text, whose edits and comments stay. `earlier` is what it read and has saved, newest first. Throws when a text is
 * not whole JSON.
 */
export function withChanges(users: string, earlier: string[], saved: string): string {
  const after = readSettings(saved, true);
  const candidates = earlier.map((text) => ({ text, changes: changesOf(readSettings(text, true), after) }));
  // It holds several copies, and a save comes from the one that it is nearest to. To match an old one exactly may also
  // be to set one value back.
  const distance = (one: (typeof candidates)[number]): number =>
    one.changes.length || (one === candidates[0] ? 0 : 1.5);
  const source = candidates.reduce((best, one) => (distance(one) < distance(best) ? one : best));
  if (source.text === users) return saved;
  const settings = readSettings(users);
  for (const change of source.changes) apply(settings, change);
  return `${stringify(settings, null, 2)}\n`;
}

/** JSON with comments, as the CLI reads it. */
function readSettings(text: string, plain = false): Settings {
  const value = parse(text.trim() || '{}', null, plain);
  return isSettings(value) ? value : {};
}

function changesOf(before: Settings, after: Settings, parents: string[] = []): Change[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) => {
    if (key === '__proto__' || isDeepStrictEqual(before[key], after[key])) return [];
    const { [key]: was = {} } = before;
    const { [key]: now = {} } = after;
    return isSettings(was) && isSettings(now)
      ? changesOf(was, now, [...parents, key])
      : { parents, key, value: after[key] };
  });
}

function apply(settings: Settings, { parents, key, value }: Change): void {
  let target = settings;
  for (const parent of parents) {
    if (!isSettings(target[parent])) target[parent] = {};
    target = target[parent] as Settings;
  }
  if (value === undefined) delete target[key];
  else target[key] = value;
}

function isSettings(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
