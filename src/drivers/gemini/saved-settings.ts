import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'comment-json';

type Settings = Record<string, unknown>;

/**
 * Gemini CLI saves all the settings that it has in memory, however old. This makes only its changes since `before` in
 * the user's text, whose edits and comments stay. Throws when a text is not whole JSON.
 */
export function withChanges(users: string, before: string, after: string): string {
  if (users === before) return after;
  const settings = readSettings(users);
  change(settings, readSettings(before, true), readSettings(after, true));
  return `${stringify(settings, null, 2)}\n`;
}

/** JSON with comments, as the CLI reads it. */
function readSettings(text: string, plain = false): Settings {
  const value = parse(text.trim() || '{}', null, plain);
  return isSettings(value) ? value : {};
}

function change(target: Settings, before: Settings, after: Settings): void {
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [was, now, users] = [before[key], after[key], target[key]];
    if (key === '__proto__' || isDeepStrictEqual(was, now)) continue;
    if (isSettings(users) && isSettings(was ?? {}) && isSettings(now ?? {}))
      change(users, (was ?? {}) as Settings, (now ?? {}) as Settings);
    else if (now === undefined) delete target[key];
    else target[key] = now;
  }
}

function isSettings(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
