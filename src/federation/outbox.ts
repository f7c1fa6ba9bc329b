import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { headers } from '@nats-io/transport-node';
import { messageOf } from '../core/errors.js';
import type { Hub } from '../hub/hub.js';
import { type AnyLetter, POSTMARK_HEADER, type Postmark } from './letters.js';
import type { Connection, Line } from './line.js';
import { subjects } from './subjects.js';

const MESSAGE_BYTES = 256 * 1024;
const LEAST_MESSAGE_BYTES = 4 * 1024;
const HEADER_BYTES = 512;
const PUBLISH_MS = 2000;
const RETRY_MS = 200;
const TIDY_MS = 1000;

/** The numbers of the batches for one node: the last that was written, is on the disk, NATS has, and was deleted. */
interface Progress {
  written: number;
  stored: number;
  sent: number;
  deleted: number;
  sending: boolean;
}

/** Letters are stored in the commit that owes them, and go to NATS from there, in order, until it has them. */
export class Outbox {
  readonly #hub: Hub;
  readonly #line: Line;
  readonly #self: { name: string; instance: string };
  readonly #unwritten = new Map<string, string[][]>();
  readonly #sizes = new WeakMap<string[], number>();
  readonly #progress = new Map<string, Progress>();
  /** What the link carries in time. */
  #room = MESSAGE_BYTES;
  #tidying: NodeJS.Timeout | undefined;

  constructor(hub: Hub, line: Line, self: { name: string; instance: string }) {
    this.#hub = hub;
    this.#line = line;
    this.#self = self;
  }

  /** Inside a `store.write`. */
  post(node: string, letter: AnyLetter): void {
    const text = JSON.stringify(letter);
    const batches = this.#unwritten.get(node) ?? [];
    this.#unwritten.set(node, batches);
    let batch = batches.at(-1);
    if (!batch || (this.#sizes.get(batch) ?? 0) + text.length > MESSAGE_BYTES) {
      batch = [];
      batches.push(batch);
    }
    batch.push(text);
    this.#sizes.set(batch, (this.#sizes.get(batch) ?? 0) + text.length);
  }

  beforeCommit(): void {
    const { store } = this.#hub;
    for (const [node, batches] of this.#unwritten) {
      const progress = this.#progressOf(node);
      for (const letters of batches) store.nodes.owe(node, { seq: ++progress.written, letters: `[${letters.join()}]` });
      const { written } = progress;
      store.afterCommit(() => this.#stored(node, written));
    }
    this.#unwritten.clear();
  }

  load(): void {
    this.#unwritten.clear();
    for (const { node, seq } of this.#hub.store.nodes.lastOwed())
      if (!this.#progress.has(node)) this.#stored(node, seq);
  }

  /** How many batches NATS has not taken yet. */
  unsent(): number {
    const { nodes } = this.#hub.store;
    return [...this.#progress].reduce((sum, [node, { sent }]) => sum + nodes.countOwed(node, sent), 0);
  }

  #progressOf(node: string): Progress {
    const progress = this.#progress.get(node) ?? {
      written: this.#hub.store.nodes.lastWritten(node),
      stored: 0,
      sent: 0,
      deleted: 0,
      sending: false,
    };
    this.#progress.set(node, progress);
    return progress;
  }

  #stored(node: string, seq: number): void {
    const progress = this.#progressOf(node);
    progress.stored = seq;
    if (!progress.sending) void this.#send(node, progress);
  }

  async #send(node: string, progress: Progress): Promise<void> {
    progress.sending = true;
    let failed = false;
    while (progress.sent < progress.stored) {
      const connection = this.#line.connection ?? (await this.#line.ready());
      try {
        progress.sent = await this.#sendNext(connection, node, progress);
        this.#tidying ??= setTimeout(() => this.#hub.later(() => this.#tidy()), TIDY_MS).unref();
      } catch (error) {
        if (!failed) this.#hub.log.warn({ node, cause: messageOf(error) }, 'NATS has not taken mail yet');
        failed = true;
        await delay(RETRY_MS);
      }
    }
    progress.sending = false;
  }

  /** Sends as many batches as fit in one message, or else one in pieces. Resolves to the number of the last. */
  async #sendNext(connection: Connection, node: string, { sent, stored }: Progress): Promise<number> {
    const room = Math.min(this.#room, (connection.nats.info?.max_payload ?? MESSAGE_BYTES) - HEADER_BYTES);
    const parts: string[] = [];
    let last = stored;
    let bytes = 1;
    for (const { seq, letters } of this.#hub.store.nodes.owed(node, sent, stored)) {
      const part = `[${seq},${letters}]`;
      bytes += Buffer.byteLength(part) + 1;
      if (bytes > room && parts.length > 0) break;
      parts.push(part);
      last = seq;
    }
    const body = Buffer.from(`[${parts.join()}]`);
    for (let start = 0; start < body.length; start += room) {
      const piece = body.length > room ? { seq: last, start, total: body.length } : undefined;
      await this.#publish(connection, node, body.subarray(start, start + room), piece);
    }
    return last;
  }

  async #publish({ js, skew }: Connection, node: string, body: Buffer, piece: Postmark['piece']): Promise<void> {
    const fields = headers();
    fields.set(POSTMARK_HEADER, JSON.stringify({ instance: this.#self.instance, skew, piece } satisfies Postmark));
    // Ids hold for the whole stream. With one that could be guessed, another node could have this message dropped.
    const options = { msgID: randomUUID(), headers: fields, timeout: PUBLISH_MS };
    const publish = (): Promise<unknown> => js.publish(subjects.mail(this.#self.name, node), body, options);
    const [start, full] = [performance.now(), body.length > this.#room / 2];
    try {
      await publish().catch(publish);
    } catch (error) {
      if (full) this.#room = Math.max(this.#room / 4, LEAST_MESSAGE_BYTES);
      throw error;
    }
    if (full && performance.now() - start < PUBLISH_MS / 4) this.#room = Math.min(this.#room * 2, MESSAGE_BYTES);
  }

  #tidy(): void {
    this.#tidying = undefined;
    for (const [node, progress] of this.#progress) {
      if (progress.deleted < progress.sent) this.#hub.store.nodes.settle(node, progress.sent);
      progress.deleted = progress.sent;
    }
  }
}
