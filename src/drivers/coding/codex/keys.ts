import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod/mini';
import type { Launch } from '../../../terminal/pty.js';
import { takeOptions } from '../shared/arguments.js';
import { type Binding, type Keymap, keymapOf, keysOf } from '../shared/keymap.js';
import { readSettings } from '../shared/settings-file.js';

const CONTEXT = z.record(z.string(), z.union([z.string(), z.array(z.string())]));
const CONFIG = z.object({
  tui: z.optional(z.object({ keymap: z.optional(z.record(z.string(), CONTEXT)) })),
  projects: z.optional(z.record(z.string(), z.object({ trust_level: z.optional(z.string()) }))),
});
type Config = z.infer<typeof CONFIG> | undefined;

const read = (path: string): Config => readSettings(path, parse, CONFIG);

/** `/keymap` saves a change and applies it at once, so the files are read for each use. */
export function readKeys(launch: Launch): Keymap {
  const home = launch.env.CODEX_HOME || join(launch.env.HOME || homedir(), '.codex');
  const layers = layersOf(launch, home);
  const setting = (name: string): string[] | undefined => {
    const [context = '', action = ''] = name.split('.');
    const given = layers.map((layer) => layer?.tui?.keymap?.[context]?.[action]).findLast((keys) => keys !== undefined);
    return typeof given === 'string' ? [given] : given;
  };
  const [leader = 'leader'] = setting('global.leader') ?? [];
  const binding = (name: string, defaults: string[]): Binding => ({
    name: `tui.keymap.${name}`,
    keys: (setting(name) ?? defaults).map((spelling) => keysOf(spelling.replace(/^leader /i, `${leader} `))),
  });
  return keymapOf(
    {
      submit: binding('composer.submit', setting('global.submit') ?? ['enter']),
      interrupt: binding('chat.interrupt_turn', ['esc']),
      deny: binding('approval.decline', ['esc']),
      eraseRow: binding('editor.kill_line_start', ['ctrl-u']),
      erase: binding('editor.delete_backward', ['backspace']),
    },
    join(home, 'config.toml'),
  );
}

/** From the weakest to the strongest: the machine's, the user's, a profile, a trusted project's, and `-c`. */
function layersOf({ args, cwd }: Launch, home: string): Config[] {
  const values = (...options: string[]): string[] => takeOptions(args, options).values;
  const users = read(join(home, 'config.toml'));
  const folders = projectFolders(resolve(cwd, values('-C', '--cd').at(-1) ?? ''));
  const trust = folders.map((folder) => users?.projects?.[folder]?.trust_level).findLast(Boolean);
  return [
    read('/etc/codex/config.toml'),
    users,
    ...values('-p', '--profile').map((name) => read(join(home, `${name}.config.toml`))),
    ...(trust === 'trusted' ? folders : [])
      .map((folder) => join(folder, '.codex'))
      .filter((folder) => folder !== home)
      .map((folder) => read(join(folder, 'config.toml'))),
    ...values('-c', '--config').map(override),
  ];
}

/** From the repository's root down to this folder. */
function projectFolders(cwd: string): string[] {
  const folders = [];
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    folders.unshift(folder);
    if (existsSync(join(folder, '.git'))) return folders;
  }
  return [cwd];
}

/** A value that is no TOML is a string. */
function override(setting: string): Config {
  const quoted = setting.replace(/=(.*)/s, (_, value: string) => `=${JSON.stringify(value.trim())}`);
  for (const text of [setting, quoted]) {
    try {
      return CONFIG.parse(parse(text));
    } catch {
      // Codex itself refuses what neither form fits.
    }
  }
  return undefined;
}
