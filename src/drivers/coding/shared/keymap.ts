import { SynapseError } from '../../../model/errors.js';
import { KEYS } from '../../../terminal/typing.js';

/** What Synapse presses keys for. `clear` deletes a good part of what the input box holds. */
export type KeyAction = 'submit' | 'interrupt' | 'deny' | 'clear';
export type Keymap = Record<KeyAction, string>;

/** A setting's name, and the keys that it has now, each as `keysOf` gives it. */
export interface Binding {
  name: string;
  keys: (string | undefined)[];
}

/** `eraseRow` deletes to the start of the row, and `erase` one character. */
export type Bindings = Record<Exclude<KeyAction, 'clear'> | 'eraseRow' | 'erase', Binding>;

export const BACKSPACE = '\x7f';
const ROWS_PER_CLEAR = 40;
const CHARACTERS_PER_CLEAR = 400;

// Ctrl+U takes a row and Backspace its line break. Ctrl+C would take all, but a second one soon after quits the CLI.
export const usualKeys = (clearRow = `${KEYS['ctrl-u']}${BACKSPACE}`): Keymap => ({
  submit: KEYS.enter,
  interrupt: KEYS.esc,
  deny: KEYS.esc,
  clear: clearRow.repeat(ROWS_PER_CLEAR),
});

/** Picks a key for each action. Throws when one has none: a turn that could not be stopped is not started. */
export function keymapOf(bindings: Bindings, source: string): Keymap {
  const pick = ({ name, keys }: Binding): string => {
    const key = keys.find(Boolean);
    if (key) return key;
    throw new SynapseError(
      'UNSUPPORTED_SETTING',
      `${name} has no key that Synapse can press. Give it one in ${source}.`,
    );
  };
  const [eraseRow, erase] = [bindings.eraseRow.keys.find(Boolean), pick(bindings.erase)];
  return {
    submit: pick(bindings.submit),
    interrupt: pick(bindings.interrupt),
    deny: pick(bindings.deny),
    clear: eraseRow ? (eraseRow + erase).repeat(ROWS_PER_CLEAR) : erase.repeat(CHARACTERS_PER_CLEAR),
  };
}

const [SHIFT, ALT, CTRL, SUPER] = [1, 2, 4, 8];
const table = <Value>(entries: Record<string, Value>): Map<string, Value> =>
  new Map(Object.entries(entries).flatMap(([names, value]) => names.split(' ').map((name) => [name, value])));

const MODIFIERS = table({
  shift: SHIFT,
  'alt opt option meta': ALT,
  'ctrl control': CTRL,
  'cmd command super win': SUPER,
});
const CHARACTERS = table({
  'enter return': KEYS.enter,
  'esc escape': KEYS.esc,
  tab: '\t',
  'space spacebar': ' ',
  backspace: BACKSPACE,
  minus: '-',
});
/** The number and the last character of xterm's sequence. */
const FUNCTION_KEYS = table({
  up: '1A',
  down: '1B',
  right: '1C',
  left: '1D',
  end: '1F',
  home: '1H',
  insert: '2~',
  'delete del': '3~',
  'pageup page-up pgup': '5~',
  'pagedown page-down pgdn': '6~',
  ...Object.fromEntries([11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].map((code, at) => [`f${at + 1}`, `${code}~`])),
});

/** What a terminal sends for `Ctrl+X Enter` or `alt-enter`. Undefined for a key that has no such bytes. */
export function keysOf(spelling: string): string | undefined {
  const strokes = spelling.trim().toLowerCase().split(/\s+/).map(strokeOf);
  return strokes.includes(undefined) ? undefined : strokes.join('');
}

function strokeOf(spelling: string): string | undefined {
  const [, prefix = '', name = ''] = /^((?:(?!page-)[a-z]+[+-](?=.))*)(.*)$/.exec(spelling) ?? [];
  const modifiers = (prefix.match(/[a-z]+/g) ?? []).map((word) => MODIFIERS.get(word));
  if (modifiers.includes(undefined)) return undefined;
  const held = modifiers.reduce((all: number, one = 0) => all | one, 0);

  const sequence = FUNCTION_KEYS.get(name);
  if (sequence) return `\x1b[${held ? sequence.replace(/.$/, `;${held + 1}$&`) : sequence.replace(/^1(?=[A-H])/, '')}`;
  const character = CHARACTERS.get(name) ?? name;
  const code = character.codePointAt(0);
  if (code === undefined || [...character].length > 1) return undefined;
  if (held === 0) return character;
  // As control characters, H, I, J and M would be Backspace, Tab and Enter.
  if (held === CTRL && /[a-gkln-z]/.test(character)) return String.fromCharCode(code & 0x1f);
  // The CLIs read the kitty protocol's form whether or not their terminal has it.
  return `\x1b[${code};${held + 1}u`;
}
