import type { Hub } from '../../hub/hub.js';
import { nameKey } from '../../model/agent.js';
import { SynapseError } from '../../model/errors.js';
import type { TaskChecks } from '../../model/verification.js';
import { afterAwake } from '../../system/awake.js';
import { newId } from '../../system/ids.js';
import { WORK_TIME_LIMIT_MS } from '../../verify/run-command.js';
import { type CheckedAnswer, notChecked } from '../../verify/task-check.js';
import type { Outbox } from '../nats/outbox.js';
import type { Presence } from '../nats/presence.js';
import type { NodeMessage } from '../node-messages.js';
import type { Directory } from './directory.js';
import type { RemoteCheckRunner } from './remote-check-runner.js';
import { digestOf, isGenuine } from './verdicts.js';

const TRAVEL_MS = 30_000;

/** A node's verdict, or why there is none. */
type Vote = NodeMessage<'verdict'> | string;

interface Poll {
  digest: string;
  cast(node: string, vote: Vote): void;
}

type HubParts = Pick<Hub, 'store'>;

interface Uses {
  /** This node's own. */
  name: string;
  outbox: Outbox;
  presence: Presence;
  directory: Directory;
  checkRunner: RemoteCheckRunner;
}

/** Has other nodes run checks, and counts their verdicts. */
export class Quorums {
  readonly #hub: HubParts;
  readonly #uses: Uses;
  readonly #polls = new Map<string, Poll>();

  constructor(hub: HubParts, uses: Uses) {
    this.#hub = hub;
    this.#uses = uses;
  }

  validate(checks: TaskChecks): void {
    const refuse = (why: string): SynapseError => new SynapseError('INVALID_INPUT', why);
    const { nodes, quorum } = jury(checks);
    const known = [this.#uses.name, ...this.#uses.directory.names()];
    const stranger = nodes.find((node) => !known.includes(node));
    if (nodes.length === 0) throw refuse('--quorum needs --check-on.');
    if (stranger !== undefined) throw refuse(`There is no node "${stranger}". The nodes are ${known.join(', ')}.`);
    if (quorum > nodes.length) throw refuse(`A quorum of ${quorum} needs as many nodes, not ${nodes.length}.`);
    if (!checks.check && !checks.allow?.length && !checks.require?.length)
      throw refuse('--check-on needs a command to run there: --check, --allow or --require.');
  }

  /** Resolves as soon as the outcome is certain. Never rejects. */
  check(checks: TaskChecks, text: string, signal: AbortSignal): Promise<CheckedAnswer> {
    const { name, presence, checkRunner, outbox } = this.#uses;
    const { nodes, quorum } = jury(checks);
    const request: NodeMessage<'check'> = { kind: 'check', id: newId(), checks, text };
    const votes = new Map<string, Vote>();

    return new Promise((resolve) => {
      const cast = (node: string, vote: Vote): void => {
        if (nodes.includes(node) && !votes.has(node)) votes.set(node, vote);
        const passed = [...votes.values()].filter(passes).length;
        if (passed < quorum && passed + nodes.length - votes.size >= quorum) return;
        stopTimer();
        signal.removeEventListener('abort', giveUp);
        this.#polls.delete(request.id);
        resolve(tally(votes, nodes.length, quorum));
      };
      const giveUp = (): void => {
        for (const node of nodes) cast(node, 'It did not answer in time.');
      };
      const stopTimer = afterAwake(patience(checks), giveUp);
      signal.addEventListener('abort', giveUp);
      this.#polls.set(request.id, { digest: digestOf(request), cast });
      this.#hub.store.writeLater(() => {
        for (const node of nodes) {
          if (node === name) void checkRunner.examine(name, request).then((vote) => cast(node, vote));
          else if (presence.has(node)) outbox.post(node, request);
          else cast(node, 'It is offline.');
        }
      });
    });
  }

  count(node: string, vote: NodeMessage<'verdict'>): void {
    const poll = this.#polls.get(vote.id);
    const { signed } = vote;
    const own = signed.node === node && signed.publicKey === this.#uses.directory.publicKey(node);
    poll?.cast(node, own && signed.digest === poll.digest && isGenuine(signed) ? vote : 'Its signature is wrong.');
  }

  /** A node's checks end with its hub. */
  lost(node: string): void {
    for (const poll of this.#polls.values()) poll.cast(node, 'It went away.');
  }
}

function jury({ checkOn = [], quorum }: TaskChecks): { nodes: string[]; quorum: number } {
  const nodes = [...new Set(checkOn.map(nameKey))];
  return { nodes, quorum: quorum ?? Math.floor(nodes.length / 2) + 1 };
}

function patience({ timeLimit = WORK_TIME_LIMIT_MS, require = [] }: TaskChecks): number {
  return timeLimit * (require.length + 1) + TRAVEL_MS;
}

function passes(vote: Vote): boolean {
  return typeof vote !== 'string' && vote.signed.verdict === 'verified';
}

function tally(votes: Map<string, Vote>, asked: number, quorum: number): CheckedAnswer {
  const verdicts = [...votes.values()].filter((vote) => typeof vote !== 'string');
  const passed = verdicts.filter(passes);
  const ok = passed.length >= quorum;
  const objections = [...votes].flatMap(([node, vote]) =>
    passes(vote) ? [] : `${node}: ${typeof vote === 'string' ? vote : vote.signed.cause}`,
  );
  const message = [`${passed.length} of ${asked} nodes passed it, and ${quorum} must.`, ...objections].join('\n');
  // Only a node that ran the checks and saw them fail has something to tell the agent.
  const witness = ok ? passed[0] : verdicts.find((vote) => !passes(vote) && vote.feedback !== '');
  const found = witness?.verification ?? notChecked(message).verification;
  return {
    verification: {
      ...found,
      verdict: witness?.signed.verdict ?? found.verdict,
      layers: [...found.layers, { name: 'quorum', ok, message }],
      verdicts: verdicts.map(({ signed }) => signed),
    },
    feedback: ok ? null : (witness?.feedback ?? ''),
    cause: ok ? '' : `quorum: ${message}`,
  };
}
