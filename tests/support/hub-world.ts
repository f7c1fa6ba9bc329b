// A world whose hub, client and commands come from src/ and run in the test's own process, with a real store and sockets.
import { onTestFinished } from 'vitest';
import { type OpenHub, openHub } from '../../src/daemon/open-hub.js';
import { connect } from '../../src/index.js';
import { takeLock } from '../../src/store/lock.js';
import { Home } from '../../src/system/home.js';
import { BaseWorld, type Options } from './base-world.js';
import { runInProcess } from './in-process.js';
import { Printout } from './printout.js';

/** A world that is closed when the running test ends. */
export function newWorld(config = '') {
  const world = new HubWorld(config);
  onTestFinished(() => world.close());
  return world;
}

/** The hub opens at the first use, as a real one does. `synapse hub stop` needs a process; use `stopHub`. */
export class HubWorld extends BaseWorld {
  #opened: Promise<OpenHub> | undefined;

  spawn(args: string[], { cwd = this.work, input = '' }: Omit<Options, 'env'> = {}) {
    const printout = new Printout();
    const ended = this.startHub().then(() => runInProcess(args, { home: this.home, cwd, input, printout }));
    return { printout, printed: printout.printed, result: ended.then((code) => ({ code, ...printout.text })) };
  }

  /** Opens the hub unless it is open. Agents that were served before a stop come back by themselves. */
  async startHub() {
    this.#opened ??= this.#open();
    await this.#opened;
  }

  /** The client must not be used until `startHub`: it would start a hub's process. */
  async stopHub() {
    const opened = this.#opened;
    this.#opened = undefined;
    await (await opened)?.close();
  }

  protected async connect() {
    await this.startHub();
    return connect({ home: this.home });
  }

  protected shutDown() {
    return this.stopHub();
  }

  async #open() {
    const home = new Home(this.home);
    home.create();
    // An agent that dials just as the hub returns may take it for crashed, and start another.
    const release = takeLock(home.file('hub.lock'));
    const hub = await openHub(home, { settings: {} }, release);
    await hub.start();
    return hub;
  }
}
