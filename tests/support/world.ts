// A world that is used through the built package, in real processes, as a user would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { connect } from '../../dist/index.js';
import { BARE_PATH } from '../lab/programs.mjs';
import { BaseWorld, type Options, ROOT } from './base-world.js';
import { Printout } from './printout.js';
import { shutDownOverSocket } from './shut-down.js';
import { PersonsWindow } from './window.js';

export { ROOT };
export const SYNAPSE = join(ROOT, 'dist/synapse.cjs');
export const FAKE_AGENT = join(ROOT, 'tests/support/fake-agent.mjs');

/** A world that is closed when the running test ends. */
export function newWorld(config = '', homeFolder = 'home') {
  const world = new World(config, homeFolder);
  onTestFinished(() => world.close());
  return world;
}

export class World extends BaseWorld {
  /** Nothing of this machine's environment. */
  readonly env = {
    PATH: BARE_PATH,
    HOME: this.dir,
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
  };

  environment(env: Record<string, string> = this.env) {
    return { ...env, SYNAPSE_HOME: this.home };
  }

  spawn(args: string[], { env, cwd = this.work, input = '' }: Options = {}) {
    const child = spawn(process.execPath, [SYNAPSE, ...args], { env: this.environment(env), cwd });
    child.stdin.on('error', () => {}).end(input);
    const printout = new Printout();
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (chunk) => printout.add(name, chunk));
    this.onClose(() => child.kill('SIGKILL'));
    const result = once(child, 'close').then(([code]) => ({ code, ...printout.text }));
    return { child, printout, printed: printout.printed, result };
  }

  start(profile: string, flags: string[] = [], options?: Options) {
    return this.json(['start', profile, ...flags], options);
  }

  /** Starts the scripted agent. `yaml` adds to its profile. */
  startFake(
    name: string,
    {
      args = [],
      yaml = '',
      flags = [],
      ...options
    }: Options & { args?: string[]; yaml?: string; flags?: string[] } = {},
  ) {
    return this.start(this.fakeProfile(name, args, yaml), flags, options);
  }

  fakeProfile(name: string, args: string[] = [], yaml = '') {
    const all = [FAKE_AGENT, '--log', join(this.dir, `${name}.log`), ...args];
    return this.file(
      `${name}.yaml`,
      `name: ${name}\ncommand: node\nargs: ${JSON.stringify(all)}\nidle_regex: '^fake> $'\nsettle_ms: 20\n${yaml}`,
    );
  }

  /** The inputs that a scripted agent has taken, by its own record. */
  inputsOf(name: string) {
    const log = join(this.dir, `${name}.log`);
    return existsSync(log)
      ? readFileSync(log, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
      : [];
  }

  /** A person's terminal that runs `synapse` with these arguments. */
  window(args: string[], options?: Options) {
    return this.windowOf(process.execPath, [SYNAPSE, ...args], options);
  }

  /** A person's terminal that runs any program, such as a shell. */
  windowOf(command: string, args: string[], { env, cwd = this.work }: Options = {}) {
    const window = new PersonsWindow(command, args, { env: this.environment(env), cwd });
    this.onClose(() => window.close());
    return window;
  }

  protected connect() {
    return connect({ home: this.home });
  }

  protected async shutDown() {
    if (!existsSync(join(this.home, 'synapse.db'))) return;
    try {
      await shutDownOverSocket(this.home);
    } catch {
      // The commands also reach agents whose hub has crashed, was stopped or cannot use its store.
      await this.run(['stop', '--all']);
      await this.run(['hub', 'stop']);
    }
  }
}
