// A tmux server of the test's own, and a person who types into its panes.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFailed } from 'vitest';
import type { World } from '../../support/world.js';

// Without a history file, it writes nothing into a folder that is being removed.
export const BASH = 'env HISTFILE= PS1="me@box:\\W\\$ " bash --norc --noprofile';
export const DRAFT = 'a draft in the input box';

export class Tmux {
  readonly socket: string;
  readonly #world: World;
  readonly #env: Record<string, string>;
  #sessions = 0;

  constructor(world: World, env: Record<string, string> = world.env) {
    this.#world = world;
    this.#env = env;
    this.socket = join(world.dir, 'tmux.sock');
    let screens = '';
    world.onClose(() => {
      const panes = this.#try('list-panes', '-a', '-F', '#{pane_id}').split('\n').filter(Boolean);
      screens = panes.map((pane) => this.#try('capture-pane', '-p', '-t', pane)).join('\n');
      this.#try('kill-server');
    });
    onTestFailed(() => console.error(screens));
  }

  run(...args: string[]): string {
    const options = { env: this.#env, cwd: this.#world.work, encoding: 'utf8' } as const;
    return execFileSync('tmux', ['-u', '-S', this.socket, '-f', '/dev/null', ...args], options).trimEnd();
  }

  /** Runs the command in a new session, and resolves to its pane once that shows `ready`. */
  async open(command = BASH, ready: string | RegExp = 'me@box'): Promise<string> {
    const session = `s${this.#sessions++}`;
    const pane = this.run('new-session', '-d', '-s', session, '-x', '90', '-y', '24', '-PF', '#{pane_id}', command);
    await this.shows(pane, ready);
    return pane;
  }

  addArguments(name: string, pane: string, ...flags: string[]): string[] {
    return ['add', name, '--tmux', pane, '--tmux-socket', this.socket, ...flags];
  }

  add(name: string, pane: string, ...flags: string[]) {
    return this.#world.json(this.addArguments(name, pane, ...flags));
  }

  press(pane: string, ...keys: string[]): void {
    this.run('send-keys', '-t', pane, ...keys);
  }

  async type(pane: string, text: string): Promise<void> {
    this.press(pane, '-l', text);
    await this.shows(pane, text.trimEnd());
  }

  async enter(pane: string, text: string): Promise<void> {
    await this.type(pane, text);
    this.press(pane, 'Enter');
  }

  screen(pane: string): string {
    return this.run('capture-pane', '-p', '-t', pane);
  }

  /** Looks again whenever tmux tells a control client of output. */
  async shows(pane: string, wanted: string | RegExp): Promise<void> {
    const session = this.run('display-message', '-p', '-t', pane, '#{session_id}');
    const args = ['-S', this.socket, '-C', 'attach', '-f', 'ignore-size', '-t', session];
    const watcher = spawn('tmux', args, { env: this.#env });
    const closed = once(watcher, 'close');
    const found = (screen: string) => (typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen));
    let seen = false;
    for await (const _ of watcher.stdout) {
      if (seen || !found(this.screen(pane))) continue;
      seen = true;
      watcher.stdin.end();
    }
    await closed;
    if (!seen) throw new Error(`The pane closed without showing ${wanted}`);
  }

  #try(...args: string[]): string {
    return spawnSync('tmux', ['-u', '-S', this.socket, ...args], { env: this.#env, encoding: 'utf8' }).stdout;
  }
}
