import { join } from 'node:path';
import * as z from 'zod/mini';
import { KEYS } from '../../../terminal/typing.js';
import { type Binding, type Keymap, keymapOf, keysOf } from '../shared/keymap.js';
import { readSettings } from '../shared/settings-file.js';
import { claudeFolder } from './folder.js';

const FILE = z.object({
  bindings: z.array(z.object({ context: z.string(), bindings: z.record(z.string(), z.nullable(z.string())) })),
});

const IN_THE_BOX = { enter: 'chat:submit', 'ctrl+x enter': 'chat:queueSubmit', escape: 'chat:cancel' };
// The box has these two built in, unless a binding takes the key.
const EDITING = { 'ctrl+u': 'Ctrl+U', backspace: 'Backspace' };

/** Claude Code applies a change to this file at once, so it is read for each use. */
export function readKeys(env: NodeJS.ProcessEnv): Keymap {
  const path = join(claudeFolder(env), 'keybindings.json');
  const blocks = readSettings(path, JSON.parse, FILE)?.bindings ?? [];

  /** Of the contexts that are active together, a key's last binding wins. */
  function bound(contexts: string[], defaults: Record<string, string>): (...actions: string[]) => Binding {
    const users = blocks.filter(({ context }) => [...contexts, 'Global'].includes(context));
    const entries = [defaults, ...users.map(({ bindings }) => bindings)].flatMap((block) => Object.entries(block));
    const actionOf = new Map(entries.map(([spelling, action]) => [keysOf(spelling), action]));
    for (const [spelling, action] of entries) {
      const [first = '', second] = spelling.trim().split(/\s+/);
      if (action && second) actionOf.delete(keysOf(first));
    }
    const keysFor = (action: string): Binding['keys'] =>
      [...actionOf.keys()].filter((keys) => actionOf.get(keys) === action);
    return (...actions) => ({ name: actions[0] ?? '', keys: actions.flatMap(keysFor) });
  }

  const box = bound(['Chat'], { ...IN_THE_BOX, ...EDITING, 'ctrl+c': 'app:interrupt' });
  const dialog = bound(['Confirmation', 'Select'], { escape: 'confirm:no' });
  const interrupt = box('chat:cancel', 'app:interrupt');
  // In Vim's insert mode chat:cancel does nothing, and only Esc leaves that mode.
  interrupt.keys.unshift([KEYS.esc, KEYS['ctrl-c']].find((key) => interrupt.keys.includes(key)));
  return keymapOf(
    {
      submit: box('chat:submit', 'chat:queueSubmit'),
      interrupt,
      deny: dialog('confirm:no', 'select:cancel'),
      eraseRow: box('Ctrl+U'),
      erase: box('Backspace'),
    },
    path,
  );
}
