import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { headers } from '@nats-io/transport-node';
import type { Hub } from '../../hub/hub.js';
import { messageOf } from '../../model/errors.js';
import { type AnyNodeMessage, POSTMARK_HEADER, type Postmark } from '../node-messages.js';
import type { Connection, NatsLink } from './link.js';
import { subjects } from './subjects.js';

const MESSAGE_BYTES = 256 * 1024;
const LEAST_MESSAGE_BYTES = 4 * 1024;
const HEADER_BYTES = 768;
const PUBLISH_MS = 2000;
const RETRY_MS = 200;
const TIDY_MS = 1000;
const NO_BATCHES = Buffer.from('[]');

type Marks = Omit<Postmark, 'instance' | 'skew'>;
type Confirmation = NonNullable<Postmark['confirms']>;

/** The numbers of the batches for one node: the last that was written, is on the disk, NATS has, the node has, and was deleted. */
interface Progress {
  written: number;
  stored: number;
  sent: number;
  confirmed: number;
  deleted: number;
  /** What had been sent by the node's last heartbeat. */
  due: number;
  /** New each time that the sending starts again, so that one gap has it start again once. */
  round: string;
  sending: boolean;
}

type HubParts = Pick<Hub, 'log' | 'store'>;

/**
 * Node messages are stored in the commit that owes them, and go to NATS from there, in order. They stay until their node
 * confirms them, because NATS acknowledges what it has not yet synced.
 */
export class Outbox {
  readonly #hub: HubParts;
  readonly #link: NatsLink;
  readonly #self: { name: string; instance: string };
  readonly #instanceOf: (node: string) => string | undefined;
  readonly #unwritten = new Map<string, string[][]>();
  readonly #sizes = new WeakMap<string[], number>();
  readonly #progress = new Map<string, Progress>();
  /** What the link carries in time. */
  #room = MESSAGE_BYTES;
  #tidying: NodeJS.Timeout | undefined;

  constructor(
    hub: HubParts,
    line: NatsLink,
    self: { name: string; instance: string },
    instanceOf: (node: string) => string | undefined,
  ) {
    this.#instanceOf = instanceOf;
    this.#hub = hub;
    this.#link = line;
    this.#self = self;
  }

  /** Inside a `store.write`. */
  post(node: string, nodeMessage: AnyNodeMessage): void {
    const text = JSON.stringify(nodeMessage);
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

  /** Tells a node how far its mail has come. */
  confirm(node: string, confirms: Confirmation): void {
    this.#signal(node, { confirms });
  }

  /** The node has told how far this hub's mail has come. */
  confirmed(node: string, { seq, gapIn }: Confirmation): void {
    const progress = this.#progressOf(node);
    this.#release(progress, Math.min(seq, progress.stored));
    if (gapIn !== progress.round) return;
    this.#hub.log.warn({ node }, 'NATS has lost mail, which is sent again');
    progress.round = randomUUID();
    progress.sent = progress.confirmed;
    this.#hub.store.afterCommit(() => this.#stored(node, progress.stored));
  }

  /** At a node's heartbeat. No later mail may come to show that the last was lost, so an empty message follows it. */
  remind(node: string): void {
    const progress = this.#progress.get(node);
    if (!progress) return;
    if (progress.confirmed < progress.due) this.#signal(node, { chain: chainOf(progress) });
    progress.due = progress.sent;
  }

  /** Another hub has the node's name. The old one may have done what it was sent, so the new one gets none of it. */
  abandon(node: string): void {
    const progress = this.#progressOf(node);
    this.#unwritten.delete(node);
    this.#release(progress, progress.written);
  }

  #release(progress: Progress, seq: number): void {
    if (seq <= progress.confirmed) return;
    progress.confirmed = seq;
    progress.sent = Math.max(progress.sent, seq);
    this.#tidying ??= setTimeout(() => this.#hub.store.writeLater(() => this.#tidy()), TIDY_MS).unref();
  }

  /** A NATS message with no body. One that is lost needs no retry: the next reminder leads to another. */
  #signal(node: string, marks: Marks): void {
    const { connection } = this.#link;
    if (connection)
      this.#publish(connection, node, NO_BATCHES, { ...marks, to: this.#instanceOf(node) }).catch(() => {});
  }

  #progressOf(node: string): Progress {
    const progress = this.#progress.get(node) ?? {
      written: this.#hub.store.nodes.lastWritten(node),
      stored: 0,
      sent: 0,
      confirmed: 0,
      deleted: 0,
      due: 0,
      round: randomUUID(),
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
      const connection = this.#link.connection ?? (await this.#link.ready());
      try {
        const { round } = progress;
        const last = await this.#sendNext(connection, node, progress);
        if (round === progress.round) progress.sent = Math.max(progress.sent, last);
      } catch (error) {
        if (!failed) this.#hub.log.warn({ node, cause: messageOf(error) }, 'NATS has not taken mail yet');
        failed = true;
        await delay(RETRY_MS);
      }
    }
    progress.sending = false;
  }

  /** Sends as many batches as fit in one message, or else one in pieces. Resolves to the number of the last. */
  async #sendNext(connection: Connection, node: string, progress: Progress): Promise<number> {
    const { sent, stored } = progress;
    const marks = { to: this.#instanceOf(node), chain: chainOf(progress) };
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
      await this.#publish(connection, node, body.subarray(start, start + room), { ...marks, piece });
    }
    return last;
  }

  async #publish({ js, skew }: Connection, node: string, body: Buffer, marks: Marks): Promise<void> {
    const fields = headers();
    fields.set(POSTMARK_HEADER, JSON.stringify({ ...marks, instance: this.#self.instance, skew } satisfies Postmark));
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
      if (progress.deleted < progress.confirmed) this.#hub.store.nodes.settle(node, progress.confirmed);
      progress.deleted = progress.confirmed;
    }
  }
}

/** The oldest batch that is still kept waits for nothing, since nothing before it could be sent again. */
function chainOf({ sent, confirmed, round }: Progress): Postmark['chain'] {
  return { after: sent > confirmed ? sent : 0, round };
}
