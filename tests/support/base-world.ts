// One Synapse home of its own. hub-world.ts runs its hub and commands in this process, and world.ts in real ones.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, watch, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { HubClient } from '../../src/index.js';
import type { Printout } from './printout.js';
import { waitFor } from './waits.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** `env` replaces the world's environment, except for SYNAPSE_HOME. */
export type Options = { env?: Record<string, string>; cwd?: string; input?: string | Buffer };
type Command = {
  printout: Printout;
  printed: Printout['printed'];
  result: Promise<{ code: number; stdout: string; stderr: string }>;
};

export abstract class BaseWorld {
  readonly dir = realpathSync(mkdtempSync(join(tmpdir(), 'synapse-test-')));
  readonly home: string;
  readonly work = join(this.dir, 'work');
  #client;
  #cleanups = [];

  /** `config` is the text of config.yaml. */
  constructor(config = '', homeFolder = 'home') {
    this.home = resolve(this.dir, homeFolder);
    for (const folder of [this.home, this.work]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(this.home, 'config.yaml'), `port: 0\n${config}`);
  }

  /** Starts `synapse`. `result` resolves when it has ended; `printed` when its output matches. */
  abstract spawn(args: string[], options?: Options): Command;

  protected abstract connect(): Promise<HubClient>;

  /** Ends the hub, and whatever else still runs in the home. */
  protected abstract shutDown(): Promise<void>;

  run(args: string[], options?: Options) {
    const { printout, result } = this.spawn(args, options);
    return waitFor(
      `the end of synapse ${args.join(' ')}`,
      () => printout.text,
      () => result,
    );
  }

  /** Runs a command that must succeed, and returns its JSON. */
  async json([command, ...args]: string[], options?: Options) {
    const at = args.includes('--') ? args.indexOf('--') : args.length;
    const { code, stdout, stderr } = await this.run([command, ...args.toSpliced(at, 0, '--json')], options);
    if (code !== 0) throw new Error(`synapse ${command} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  file(name: string, content: string | Buffer) {
    const path = join(this.dir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** The library's client, shared by the whole test. */
  hub() {
    this.#client ??= this.connect();
    return this.#client;
  }

  /** Resolves to the first event after `after` that passes the check. */
  event(check, after = 0) {
    let last: unknown = 'no event';
    const first = async () => {
      for await (const event of (await this.hub()).events({ after })) {
        last = event;
        if (check(event)) return event;
      }
    };
    return waitFor(check, () => last, first);
  }

  /** Resolves to the first truthy result of `look`, which is asked now and after every event. */
  until(look) {
    return this.#watch(
      look,
      look,
      (found) => found,
      async (result) => ({ result, ...(await this.#summary()) }),
    );
  }

  /** Resolves to the agent once it has these fields. */
  agent(name: string, fields: object = {}) {
    return this.#watch(
      { name, ...fields },
      async (hub) => (await hub.agents()).filter((agent) => agent.name === name),
      (namesakes) => namesakes.find((agent) => has(agent, fields)),
    );
  }

  /** Resolves to the task once it has these fields, or passes this check. */
  task(id: string, wanted: object | ((task) => unknown)) {
    return this.#watch(
      wanted,
      (hub) => hub.task(id),
      (task) => (typeof wanted === 'function' ? wanted(task) : has(task, wanted)) && task,
    );
  }

  /** Resolves once the hub's log matches. */
  logged(pattern: RegExp) {
    const file = join(this.home, 'logs/hub.log');
    let log = '';
    const matches = () => {
      log = readFileSync(file, 'utf8');
      return pattern.test(log);
    };
    const match = async () => {
      const watcher = watch(file);
      while (!matches()) await once(watcher, 'change');
      watcher.close();
    };
    return waitFor(pattern, () => log, match);
  }

  /** Sends without waiting, and returns the one task. */
  async send(target: string, content: string, more: object = {}) {
    return (await (await this.hub()).route({ target, content, ...more })).tasks[0];
  }

  ask(target: string, content: string, options?: object) {
    const answer = async () => (await this.hub()).ask(target, content, options);
    return waitFor({ answerOf: target, to: content }, () => this.#summary(), answer);
  }

  onClose(cleanup: () => unknown) {
    this.#cleanups.push(cleanup);
  }

  async close() {
    await (await this.#client?.catch(() => undefined))?.close();
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
    await this.shutDown();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** For a wait that has nothing better to show. */
  async #summary() {
    const hub = await this.hub();
    const [agents, { tasks }] = [await hub.agents(), await hub.history({ limit: 10 })];
    return {
      agents: agents.map(({ name, status, waitingFor }) => ({ name, status, waitingFor })),
      newestTasks: tasks.map(({ from, to, state, content }) => `${state}: ${from} → ${to}: ${content.slice(0, 80)}`),
    };
  }

  /** Looks now and after every event, until `pick` finds something in what it sees. */
  #watch(wanted: unknown, look, pick, show = (seen: unknown) => seen) {
    let seen: unknown = 'no answer from the hub';
    const find = async () => {
      const hub = await this.hub();
      const done = new AbortController();
      const events = hub.events({ signal: done.signal });
      try {
        for (;;) {
          seen = await look(hub);
          const found = pick(seen);
          if (found) return found;
          if ((await events.next()).done) throw new Error(`The world was closed while waiting for ${look}`);
        }
      } finally {
        done.abort();
      }
    };
    return waitFor(wanted, () => show(seen), find);
  }
}

function has(value: object, fields: object) {
  return Object.entries(fields).every(([key, wanted]) => value[key] === wanted);
}
