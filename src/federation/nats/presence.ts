import { randomUUID } from 'node:crypto';
import type { Msg } from '@nats-io/transport-node';
import { NODE_NAME } from '../../model/nodes.js';
import { afterAwake } from '../../system/awake.js';
import { type Heartbeat, heartbeat } from '../node-messages.js';
import type { NatsLink } from './link.js';
import { senderOf, subjects } from './subjects.js';

const MISSED_BEATS = 3;
// A busy hub is late by this much without being gone.
const SLACK_MS = 1000;
// When many nodes connect at once, one heartbeat answers them all.
const ANSWER_MS = 10;

export interface PresenceEvents {
  /** The node has appeared, or has connected again. */
  came(node: string, instance: string): void;
  /** It has stopped or gone silent. */
  went(node: string): void;
  /** What it held in memory is lost. */
  restarted(node: string): void;
  beat(node: string): void;
}

/** Which nodes are there. It goes by heartbeats and this machine's timers, and reads no clock. */
export class Presence {
  readonly #link: NatsLink;
  readonly #self: { name: string; instance: string };
  readonly #every: number;
  readonly #events: PresenceEvents;
  readonly #boot = randomUUID();
  /** `boot` is null for a node that is expected, and has not been heard yet. */
  readonly #there = new Map<string, { boot: string | null; stopWatching(): void }>();
  #answering: NodeJS.Timeout | undefined;

  constructor(line: NatsLink, self: { name: string; instance: string }, every: number, events: PresenceEvents) {
    this.#link = line;
    this.#self = self;
    this.#every = every;
    this.#events = events;
    setInterval(() => this.say('here'), every).unref();
  }

  has(node: string): boolean {
    return this.#there.has(node);
  }

  heard(): string[] {
    return [...this.#there].flatMap(([node, { boot }]) => (boot === null ? [] : node));
  }

  /** A hub that starts gives the nodes that it knew the time to be heard. */
  expect(node: string): void {
    this.#watch(node, null, this.#every);
  }

  say(says: Heartbeat['says']): void {
    const { nats } = this.#link.connection ?? {};
    const beat: Heartbeat = { instance: this.#self.instance, boot: this.#boot, every: this.#every, says };
    if (nats && !nats.isClosed()) nats.publish(subjects.heartbeat(this.#self.name), JSON.stringify(beat));
  }

  hear(message: Msg): void {
    const node = senderOf(message.subject);
    const beat = read(message);
    if (!beat || node === this.#self.name || !NODE_NAME.test(node)) return;
    if (beat.says === 'bye') {
      this.#lose(node);
      return;
    }
    const before = this.#there.get(node)?.boot;
    this.#watch(node, beat.boot, beat.every);
    if (before && before !== beat.boot) this.#events.restarted(node);
    if (before !== beat.boot || beat.says === 'hello') this.#events.came(node, beat.instance);
    this.#events.beat(node);
    if (beat.says !== 'hello') return;
    this.#answering ??= setTimeout(() => {
      this.#answering = undefined;
      this.say('here');
    }, ANSWER_MS).unref();
  }

  #watch(node: string, boot: string | null, every: number): void {
    this.#there.get(node)?.stopWatching();
    const stopWatching = afterAwake(MISSED_BEATS * every + SLACK_MS, () => this.#lose(node));
    this.#there.set(node, { boot, stopWatching });
  }

  #lose(node: string): void {
    this.#there.get(node)?.stopWatching();
    if (this.#there.delete(node)) this.#events.went(node);
  }
}

function read(message: Msg): Heartbeat | undefined {
  try {
    return heartbeat.parse(message.json());
  } catch {
    return undefined;
  }
}
