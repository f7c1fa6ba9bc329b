import type { JsMsg } from '@nats-io/jetstream';
import type { Hub } from '../../hub/hub.js';
import { messageOf, SynapseError } from '../../model/errors.js';
import { NODE_NAME } from '../../model/nodes.js';
import { checkDepth } from '../../model/size.js';
import { check } from '../../protocol/fields.js';
import {
  type AnyNodeMessage,
  batches,
  nodeMessage,
  POSTMARK_HEADER,
  type Postmark,
  postmark,
} from '../node-messages.js';
import { Backlog } from './backlog.js';
import type { Connection } from './link.js';
import type { Outbox } from './outbox.js';
import { senderOf } from './subjects.js';

const LARGEST_BATCH = 256 * 1024 * 1024;
// The levels of a node message around the JSON that a user wrote.
const WRAPPING = 5;
// One confirmation answers all that a node sends in this time.
const CONFIRM_MS = 1000;

export interface Reader {
  readonly name: string;
  readonly outbox: Outbox;
  meet(node: string, instance: string): void;
  /** `ahead` is how far this machine's clock is ahead of the sender's. */
  read(node: string, nodeMessage: AnyNodeMessage, ahead: number): void;
  unreadable(node: string, nodeMessage: unknown, why: SynapseError): void;
}

type HubParts = Pick<Hub, 'limits' | 'log' | 'registry' | 'store'>;

/** Applies each batch once and in order, and confirms it only when that is on the disk. */
export class Inbox {
  readonly backlog: Backlog;
  readonly #hub: HubParts;
  readonly #reader: Reader;
  readonly #instance: string;
  /** The nodes that are owed a confirmation, each with the round in which its mail had a gap. */
  readonly #unconfirmed = new Map<string, string | undefined>();

  constructor(hub: HubParts, reader: Reader, instance: string) {
    this.#instance = instance;
    this.backlog = new Backlog(hub);
    this.#hub = hub;
    this.#reader = reader;
  }

  async take(message: JsMsg, connection: Connection): Promise<void> {
    const node = senderOf(message.subject);
    try {
      await this.#hub.store.write(() => {
        this.backlog.count(connection, message.info.pending);
        this.#leniently(node, () => this.#open(node, message, connection.skew));
      });
      message.ack();
    } catch (error) {
      this.#hub.log.warn({ node, cause: messageOf(error) }, 'mail will come again');
    }
  }

  #open(node: string, { headers, data }: JsMsg, skew: number): void {
    if (!NODE_NAME.test(node) || node === this.#reader.name) return;
    const mark = check(postmark, parse(headers?.get(POSTMARK_HEADER) ?? ''));
    this.#reader.meet(node, mark.instance);
    if ((mark.to ?? this.#instance) !== this.#instance) return;
    const { chain, confirms } = mark;
    if (confirms) this.#reader.outbox.confirmed(node, confirms);
    const hasGap = chain && chain.after > this.#hub.store.nodes.lastReceived(node);
    if (chain) this.#confirmSoon(node, hasGap ? chain.round : undefined);
    // It comes again, behind what is missing.
    if (hasGap) return;
    const body = mark.piece ? this.#assemble(node, mark.piece, data) : data;
    if (!body) return;
    for (const [seq, nodeMessages] of check(batches, parse(new TextDecoder().decode(body)))) {
      if (!this.#hub.store.nodes.receive(node, seq)) continue;
      for (const unread of nodeMessages) this.#leniently(node, () => this.#read(node, unread, mark.skew - skew));
    }
  }

  #confirmSoon(node: string, gapIn: string | undefined): void {
    const { store } = this.#hub;
    const confirm = (): void => {
      const confirms = { seq: store.nodes.lastReceived(node), gapIn: this.#unconfirmed.get(node) };
      this.#unconfirmed.delete(node);
      store.afterCommit(() => this.#reader.outbox.confirm(node, confirms));
    };
    if (!this.#unconfirmed.has(node)) setTimeout(() => this.#hub.store.writeLater(confirm), CONFIRM_MS).unref();
    this.#unconfirmed.set(node, gapIn);
  }

  #read(node: string, unread: unknown, ahead: number): void {
    let checked: AnyNodeMessage;
    try {
      checkDepth(unread, this.#hub.limits.json_depth, WRAPPING);
      checked = check(nodeMessage, unread);
    } catch (error) {
      if (error instanceof SynapseError) this.#reader.unreadable(node, unread, error);
      throw error;
    }
    this.#reader.read(node, checked, ahead);
  }

  /** The whole body, once its last piece has come. */
  #assemble(node: string, { seq, start, total }: NonNullable<Postmark['piece']>, data: Uint8Array): Buffer | undefined {
    const { nodes } = this.#hub.store;
    if (total > LARGEST_BATCH) {
      nodes.receive(node, seq); // Or it would be sent again for ever.
      throw new SynapseError('TOO_LARGE', `A batch may have ${LARGEST_BATCH} bytes.`);
    }
    nodes.addPiece(node, seq, start, data);
    if (start + data.length < total) return undefined;
    const pieces = nodes.takePieces(node, seq);
    if (pieces.length === 0) return undefined; // It has been applied before.
    const body = Buffer.alloc(total);
    for (const piece of pieces) piece.bytes.copy(body, Math.min(piece.start, total));
    return body;
  }

  /** What cannot be read must not hold up the mail behind it. */
  #leniently(node: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof SynapseError)) throw error;
      this.#hub.log.warn({ node, cause: error.message }, 'a node message was passed over');
    }
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new SynapseError('INVALID_INPUT', 'It is not JSON.');
  }
}
