// One Synapse home of its own, used through the built package as a user would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, watch, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { connect } from '../../dist/index.js';
import { BARE_PATH } from '../lab/programs.mjs';
import { PersonsWindow } from './window.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const SYNAPSE = join(ROOT, 'dist/synapse.cjs');
export const FAKE_AGENT = join(ROOT, 'tests/support/fake-agent.mjs');

/** A world that is closed when the running test ends. */
export function newWorld(config = '', homeFolder = 'home') {
  const world = new World(config, homeFolder);
  onTestFinished(() => world.close());
  return world;
}

/** `env` replaces the world's environment, except for SYNAPSE_HOME. */
type Options = { env?: Record<string, string>; cwd?: string; input?: string | Buffer };

export class World {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'synapse-test-')));
  readonly home: string;
  readonly work = join(this.dir, 'work');
  /** Nothing of this machine's environment. */
  readonly env = {
    PATH: BARE_PATH,
    HOME: this.dir,
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
  };
  #client;
  #cleanups = [];

  /** `config` is the text of config.yaml. */
  constructor(config = '', homeFolder = 'home') {
    this.home = resolve(this.dir, homeFolder);
    for (const folder of [this.home, this.work]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(this.home, 'config.yaml'), `port: 0\n${config}`);
  }

  environment(env: Record<string, string> = this.env) {
    return { ...env, SYNAPSE_HOME: this.home };
  }

  /** Starts `synapse` with pipes. `result` resolves when it has ended; `printed` when its output matches. */
  spawn(args: string[], { env, cwd = this.work, input = '' }: Options = {}) {
    const child = spawn(process.execPath, [SYNAPSE, ...args], { env: this.environment(env), cwd });
    child.stdin.on('error', () => {}).end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (chunk) => (output[name] += chunk));
    this.onClose(() => child.kill('SIGKILL'));
    const printed = async (name: 'stdout' | 'stderr', pattern: RegExp) => {
      while (!pattern.test(output[name])) await once(child[name], 'data');
      return output[name];
    };
    return { child, printed, result: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  run(args: string[], options?: Options) {
    return this.spawn(args, options).result;
  }

  /** Runs a command that must succeed, and returns its JSON. */
  async json([command, ...args]: string[], options?: Options) {
    const at = args.includes('--') ? args.indexOf('--') : args.length;
    const { code, stdout, stderr } = await this.run([command, ...args.toSpliced(at, 0, '--json')], options);
    if (code !== 0) throw new Error(`synapse ${command} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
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

  file(name: string, content: string | Buffer) {
    const path = join(this.dir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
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

  /** The library's client, shared by the whole test. */
  hub() {
    this.#client ??= connect({ home: this.home });
    return this.#client;
  }

  /** Resolves to the first event after `after` that passes the check. */
  async event(check, after = 0) {
    for await (const event of (await this.hub()).events({ after })) if (check(event)) return event;
  }

  /** Resolves to the first truthy result of `look`, which is asked now and after every event. */
  async until(look) {
    const hub = await this.hub();
    const done = new AbortController();
    const events = hub.events({ signal: done.signal });
    try {
      for (;;) {
        const found = await look(hub);
        if (found) return found;
        if ((await events.next()).done) throw new Error(`The world was closed while waiting for ${look}`);
      }
    } finally {
      done.abort();
    }
  }

  /** Resolves to the agent once it has these fields. */
  agent(name: string, fields: object = {}) {
    return this.until(async (hub) => (await hub.agents()).find((agent) => agent.name === name && has(agent, fields)));
  }

  /** Resolves to the task once it has these fields, or passes this check. */
  task(id: string, wanted: object | ((task) => unknown)) {
    return this.until(async (hub) => {
      const task = await hub.task(id);
      return (typeof wanted === 'function' ? wanted(task) : has(task, wanted)) && task;
    });
  }

  /** Resolves once the hub's log matches. */
  async logged(pattern: RegExp) {
    const log = join(this.home, 'logs/hub.log');
    const watcher = watch(log);
    while (!pattern.test(readFileSync(log, 'utf8'))) await once(watcher, 'change');
    watcher.close();
  }

  /** Sends without waiting, and returns the one task. */
  async send(target: string, content: string, more: object = {}) {
    return (await (await this.hub()).route({ target, content, ...more })).tasks[0];
  }

  async ask(target: string, content: string, options?: object) {
    return (await this.hub()).ask(target, content, options);
  }

  onClose(cleanup: () => unknown) {
    this.#cleanups.push(cleanup);
  }

  async close() {
    await (await this.#client?.catch(() => undefined))?.close();
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
    if (existsSync(join(this.home, 'synapse.db'))) {
      await this.run(['stop', '--all']);
      await this.run(['hub', 'stop']);
    }
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

function has(value: object, fields: object) {
  return Object.entries(fields).every(([key, wanted]) => value[key] === wanted);
}
