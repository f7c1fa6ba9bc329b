import { HUMAN, nameKey } from '../../model/agent.js';
import type { Limits } from '../../model/config.js';
import { SynapseError } from '../../model/errors.js';
import { PRIORITY_BY_LEVEL } from '../../model/priority.js';
import { knownWords } from '../../model/targets.js';
import { scanMentions } from '../../parsing/mentions/scan.js';
import type { AgentEntry, Cause } from '../state/agent-entry.js';
import type { EventLog } from '../state/event-log.js';
import type { Log } from '../state/log.js';
import { patternsOf } from '../state/patterns.js';
import type { Registry } from '../state/registry.js';
import { agentSender } from '../state/sender.js';
import type { Notices } from './notices.js';
import type { Router } from './router.js';

// A reply that talks about an agent on every line should not fill the store with events.
const MOST_SKIPPED = 10;
const SKIPPED_LINE_CHARS = 200;

interface Uses {
  limits: Limits;
  log: Log;
  eventLog: EventLog;
  registry: Registry;
  router: Router;
  notices: Notices;
  shippedProfiles: string[];
}

/** The mentions of one turn, read and not yet sent. */
export interface TurnMentions {
  /** Sending them will bring the agent an answer or a notice, so its task is not over. */
  expectsWord: boolean;
  send(): void;
}

/** Sends what an agent addressed to others in its turn, and tells it of any that could not go. */
export class MentionRouter {
  readonly #uses: Uses;

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  read(agent: AgentEntry, said: string, cause: Cause): TurnMentions {
    const scan = this.#scan(agent, said, cause);
    const expectsWord = scan.mentions.some(({ response }) => response);
    return { expectsWord, send: () => this.#send(agent, scan, cause) };
  }

  #scan(agent: AgentEntry, said: string, cause: Cause): ReturnType<typeof scanMentions> {
    const { registry } = this.#uses;
    const sender = agentSender(agent, cause);
    const { profile, project, routing } = agent.traits;
    const namesake = registry
      .all()
      .some((other) => nameKey(other.name) === nameKey(profile) && (other.named || other.traits.project === project));
    return scanMentions(said, {
      self: [agent.id, agent.name, ...(namesake ? [] : [profile])],
      known: [
        ...knownWords(registry.visibleTo(sender), registry.viewpoint(sender)),
        ...registry.people().map(({ name }) => name),
        HUMAN,
        ...this.#uses.shippedProfiles,
      ],
      ignore: patternsOf(agent.traits).ignore,
      anywhere: routing.anywhere,
    });
  }

  #send(agent: AgentEntry, { mentions, passedOver, rest, fault }: ReturnType<typeof scanMentions>, cause: Cause): void {
    const { router, notices, eventLog, limits, log } = this.#uses;
    const sender = agentSender(agent, cause);
    const { cwd } = agent.traits;
    for (const { target, line } of passedOver.slice(0, MOST_SKIPPED)) {
      const detail = `@${target} stands inside a sentence: ${line.slice(0, SKIPPED_LINE_CHARS)}`;
      eventLog.record('mention.skipped', null, { agent: agent.view(), threadId: cause.threadId, detail });
    }
    const context = {
      cwd,
      quote: rest
        .trim()
        .slice(-limits.context_chars)
        .replace(/^\p{Surrogate}/u, ''),
    };
    const failures = new Set<string>(fault ? [`None of your mentions was sent. ${fault}`] : []);
    // Past the budget the thread is halted, and one more is enough to say so.
    for (const { target, message, priority, response } of mentions.slice(0, limits.thread_tasks + 1)) {
      log.debug({ from: agent.name, target }, 'mention found');
      try {
        const { tasks } = router.send(sender, {
          target,
          content: message,
          priority: PRIORITY_BY_LEVEL[priority],
          respond: response,
          context,
          unattended: true,
        });
        if (tasks.length === 0) failures.add(`Your message to @${target} reached nobody: no other agent runs there.`);
      } catch (error) {
        if (!(error instanceof SynapseError)) throw error;
        failures.add(`Your message to @${target} was not sent (${error.code}): ${error.message}`);
      }
    }
    if (failures.size > 0) notices.tellAgent(agent, cause, [...failures].join('\n'));
  }
}
