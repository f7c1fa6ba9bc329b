import type { Socket } from 'node:net';
import { type ErrorBody, fromErrorBody, SynapseError, toErrorBody } from '../model/errors.js';
import { parseUntrusted } from './json-text.js';
import type { Params, Result } from './rpc.js';

interface Frame {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: ErrorBody;
}

export type Handler = (method: string, params: unknown) => unknown;

export const CONNECTION_LOST = 'CONNECTION_LOST';
const NEWLINE = 10;

/** Calls in both directions over one socket, a line of JSON each. `Remote` lists what the other side offers. */
export class Peer<Remote> {
  readonly socket: Socket;
  handler: Handler = (method) => {
    throw new SynapseError('UNSUPPORTED', `This program does not offer "${method}".`);
  };
  readonly #pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #frameBytes: number;
  #nextId = 1;
  #pieces: Buffer[] = [];
  #piecesBytes = 0;
  #outgoing = '';

  /** A longer frame, or one that is no JSON object, ends the connection. */
  constructor(socket: Socket, frameBytes: number = Number.POSITIVE_INFINITY) {
    this.socket = socket;
    this.#frameBytes = frameBytes;
    socket.setNoDelay(true);
    socket.on('data', (chunk: Buffer) => this.#read(chunk));
    socket.on('error', () => socket.destroy());
    socket.on('end', () => socket.destroy());
    socket.on('close', () => {
      for (const { reject } of this.#pending.values()) reject(lost());
      this.#pending.clear();
    });
  }

  call<Name extends keyof Remote & string>(method: Name, params: Params<Remote[Name]>): Promise<Result<Remote[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.socket.destroyed) throw lost();
      const id = this.#nextId++;
      this.#write({ id, method, params });
      this.#pending.set(id, { resolve: resolve as (result: unknown) => void, reject });
    });
  }

  /** A call that is not answered. */
  tell<Name extends keyof Remote & string>(method: Name, params: Params<Remote[Name]>): void {
    this.#write({ method, params });
  }

  /** Ends the connection, after the answers to the calls that have just been settled. */
  close(): void {
    setImmediate(() => this.socket.destroySoon());
  }

  // All frames of one turn of the event loop leave in one write.
  #write(frame: Frame): void {
    const line = `${JSON.stringify(frame)}\n`;
    if (!this.#outgoing) {
      process.nextTick(() => {
        if (this.socket.writable) this.socket.write(this.#outgoing);
        this.#outgoing = '';
      });
    }
    this.#outgoing += line;
  }

  #read(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0 && !this.socket.destroyed; end = chunk.indexOf(NEWLINE, start)) {
      const last = chunk.subarray(start, end);
      const line = this.#pieces.length > 0 ? Buffer.concat([...this.#pieces, last]) : last;
      this.#pieces = [];
      this.#piecesBytes = 0;
      start = end + 1;
      try {
        this.#take(parseUntrusted(line.toString()) as Frame);
      } catch {
        this.socket.destroy();
      }
    }
    if (start === chunk.length) return;
    this.#pieces.push(chunk.subarray(start));
    this.#piecesBytes += chunk.length - start;
    if (this.#piecesBytes > this.#frameBytes) this.socket.destroy();
  }

  #take({ id, method, params, result, error }: Frame): void {
    if (method !== undefined) {
      void this.#answer(id, method, params);
      return;
    }
    const caller = this.#pending.get(id ?? 0);
    if (error) caller?.reject(fromErrorBody(error));
    else caller?.resolve(result);
    this.#pending.delete(id ?? 0);
  }

  async #answer(id: number | undefined, method: string, params: unknown): Promise<void> {
    try {
      const result = await this.handler(method, params);
      if (id !== undefined) this.#write({ id, result: result ?? null });
    } catch (error) {
      if (id !== undefined) this.#write({ id, error: toErrorBody(error) });
    }
  }
}

function lost(): SynapseError {
  return new SynapseError(CONNECTION_LOST, 'The connection closed before the answer came.');
}
