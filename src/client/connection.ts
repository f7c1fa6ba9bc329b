import { setMaxListeners } from 'node:events';
import { hasCode, SynapseError } from '../model/errors.js';
import { CONNECTION_LOST } from '../protocol/peer.js';
import type { HubHello, HubMethods, Params, Result } from '../protocol/rpc.js';
import { dial } from './dial.js';
import type { Endpoint, Session, Standpoint } from './endpoint.js';

// A call that takes the hub down with it every time must not do so for ever.
const MOST_REPEATS = 100;

/** A client's line to the hub. It connects when needed, and repeats what is safe to repeat after a hub's crash. */
export class HubConnection {
  readonly endpoint: Endpoint;
  readonly #standpoint: Standpoint;
  readonly #closed = new AbortController();
  #session: Promise<Session> | undefined;
  #busy = 0;

  constructor(endpoint: Endpoint, standpoint: Standpoint) {
    setMaxListeners(0, this.closed);
    this.endpoint = endpoint;
    this.#standpoint = standpoint;
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  hello(): Promise<HubHello> {
    return this.#use(false, async ({ hello }) => hello);
  }

  /** With `again`, a hub that was stopped on purpose stays stopped. */
  async call<Name extends keyof HubMethods>(
    method: Name,
    params: Params<HubMethods[Name]>,
    again = false,
  ): Promise<Result<HubMethods[Name]>> {
    for (let repeats = 0; ; repeats++) {
      try {
        return await this.#use(again || repeats > 0, ({ peer }) => peer.call(method, params));
      } catch (error) {
        this.closed.throwIfAborted();
        if (!hasCode(error, CONNECTION_LOST) || !SYNAPSE_REPEATABLE.includes(method) || repeats === MOST_REPEATS)
          throw error;
      }
    }
  }

  async close(): Promise<void> {
    this.#closed.abort(new SynapseError('CLOSED', 'This connection to the hub has been closed.'));
    (await this.#session?.catch(() => undefined))?.peer.socket.destroy();
  }

  // An idle connection does not keep the process alive.
  async #use<T>(again: boolean, work: (session: Session) => Promise<T>): Promise<T> {
    this.closed.throwIfAborted();
    this.#session ??= this.#open(again);
    const opening = this.#session;
    const session = await opening;
    const { socket } = session.peer;
    if (this.#busy++ === 0) socket.ref();
    try {
      return await work(session);
    } finally {
      if (socket.destroyed && this.#session === opening) this.#session = undefined;
      if (--this.#busy === 0) socket.unref();
    }
  }

  async #open(again: boolean): Promise<Session> {
    try {
      const session = await dial(this.endpoint, { ...this.#standpoint, again, signal: this.closed });
      const opening = this.#session;
      session.peer.socket.once('close', () => {
        if (this.#session === opening) this.#session = undefined;
      });
      return session;
    } catch (error) {
      this.#session = undefined;
      throw error;
    }
  }
}
