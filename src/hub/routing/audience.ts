import { EVERYONE, HUMAN, nameKey } from '../../model/agent.js';
import { InvalidTargetError } from '../../model/errors.js';
import { ANY, knownWords, resolveTargets, type Viewpoint } from '../../model/targets.js';
import type { ScanOptions } from '../../parsing/mentions/outline.js';
import type { MessageRow } from '../../store/records.js';
import type { AgentEntry, Cause } from '../state/agent-entry.js';
import { patternsOf } from '../state/patterns.js';
import type { Registry } from '../state/registry.js';
import { agentSender } from '../state/sender.js';

/** Whom one speaker's names stand for, at the end of one turn. */
export class Audience {
  readonly scanOptions: ScanOptions;
  readonly #agents: AgentEntry[];
  readonly #view: Viewpoint<AgentEntry>;
  readonly #people: string[];
  readonly #absentProfiles: string[];
  readonly #resolved = new Map<string, AgentEntry[]>();

  constructor(speaker: AgentEntry, cause: Cause, registry: Registry, shippedProfiles: string[]) {
    const sender = agentSender(speaker, cause);
    this.#agents = registry.visibleTo(sender);
    this.#view = registry.viewpoint(sender);
    this.#people = [...registry.people().map(({ name }) => name), HUMAN];
    const words = [...knownWords(this.#agents, this.#view), ...this.#people];
    const keys = new Set(words.map(nameKey));
    this.#absentProfiles = shippedProfiles.filter((name) => !keys.has(nameKey(name)));

    const { profile, project, routing } = speaker.traits;
    const namesake = registry
      .all()
      .some((other) => nameKey(other.name) === nameKey(profile) && (other.named || other.traits.project === project));
    // Ids and these words are part of too many others.
    const unlikely = new Set<string>([...this.#agents.map(({ id }) => id), ...EVERYONE]);
    this.scanOptions = {
      self: [speaker.id, speaker.name, ...(namesake ? [] : [profile])],
      known: [...words, ...shippedProfiles],
      likely: words.filter((word) => !unlikely.has(word) && !/[:/]/.test(word)),
      ignore: patternsOf(speaker.traits).ignore,
      anywhere: routing.anywhere,
      takesBrief: speaker.usesModel ? (target) => !this.#meant(target).some(({ runsText }) => runsText) : undefined,
    };
  }

  isAbsentProfile(target: string): boolean {
    return this.#absentProfiles.includes(target);
  }

  reaches(target: string): boolean {
    return this.#people.includes(target) || this.#meant(target).length > 0;
  }

  /** Whether the target is the sender of this message alone, and reads what it is sent. One of another node has no key there. */
  briefsOnly(target: string, { senderKey, authority }: Pick<MessageRow, 'senderKey' | 'authority'>): boolean {
    const [first, ...others] = this.#meant(target);
    return (
      first !== undefined &&
      (first.key === senderKey || first.authority === authority) &&
      others.length === 0 &&
      !first.runsText
    );
  }

  /** Every agent that may get the message: for `any:`, the whole group. */
  #meant(target: string): AgentEntry[] {
    const agents =
      this.#resolved.get(target) ?? this.#resolve(target.startsWith(ANY) ? target.slice(ANY.length) : target);
    this.#resolved.set(target, agents);
    return agents;
  }

  #resolve(word: string): AgentEntry[] {
    try {
      return this.#people.includes(word) ? [] : resolveTargets([word], this.#agents, this.#view);
    } catch (error) {
      // Sending fails in the same way, and tells the speaker why.
      if (error instanceof InvalidTargetError) return [];
      throw error;
    }
  }
}
