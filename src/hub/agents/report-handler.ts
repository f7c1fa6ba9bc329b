import { HUMAN, nameKey } from '../../model/agent.js';
import type { TurnEnd } from '../../model/driver.js';
import { SynapseError } from '../../model/errors.js';
import { PRIORITY_BY_LEVEL } from '../../model/priority.js';
import { knownWords } from '../../model/targets.js';
import { errorDetector } from '../../parsing/failures/detect.js';
import { judge } from '../../parsing/failures/verdict.js';
import { scanMentions } from '../../parsing/mentions/scan.js';
import { compilePattern, type Pattern } from '../../parsing/pattern.js';
import type { AgentTraits, NumberedReport } from '../../protocol/rpc.js';
import { isCanceled, type TaskRecord } from '../../store/records.js';
import { newId } from '../../system/ids.js';
import type { Hub } from '../hub.js';
import type { AgentEntry, Cause } from '../state/agent-entry.js';
import { agentSender } from '../state/sender.js';

interface Readers {
  detect: ReturnType<typeof errorDetector>;
  ignore: Pattern[];
}

// A reply that talks about an agent on every line should not fill the store with events.
const MOST_SKIPPED = 10;
const SKIPPED_LINE_CHARS = 200;

/** Takes what agents report. A turn's end, its mentions and its response are stored together. */
export class ReportHandler {
  readonly #hub: Hub;
  readonly #shippedProfiles: string[];
  readonly #readers = new WeakMap<AgentTraits, Readers>();
  readonly #reported = new Set<AgentEntry>();

  constructor(hub: Hub, shippedProfiles: string[]) {
    this.#hub = hub;
    this.#shippedProfiles = shippedProfiles;
  }

  take(agent: AgentEntry, { seq, report }: NumberedReport): void {
    const { store, lifecycle, dispatcher, retries } = this.#hub;
    if (seq <= agent.record.lastReport) return;
    agent.record.lastReport = seq;
    this.#reported.add(agent);
    this.#hub.markDirty(agent);

    const found = report.taskId === null ? undefined : store.tasks.byId(report.taskId);
    // An agent reports only on what it was handed.
    const task = found?.agentKey === agent.key && (found.place === 'agent' || found.finishedAt) ? found : undefined;
    if (report.taskId !== null && (report.kind === 'ended' || report.kind === 'returned'))
      agent.open.delete(report.taskId);
    if (report.kind === 'ended' && report.started && task) dispatcher.confirmed(agent, task);
    if (report.kind === 'ended') this.conclude(agent, task, report);
    else if (!task) return;
    else if (report.kind === 'started') dispatcher.confirmed(agent, task);
    else if (report.kind === 'returned') retries.takeBack(agent, task, report.failure);
    else if (report.kind === 'question') lifecycle.ask(task, report.question);
    else if (report.kind === 'artifact') lifecycle.addArtifact(task, report.artifact);
    else lifecycle.warn(task, report.warning);
  }

  /** Once for each commit: stores how far each agent's reports have come. */
  saveProgress(): void {
    for (const agent of this.#reported) this.#hub.store.agents.saveLastReport(agent.record);
    this.#reported.clear();
  }

  /** Compiles an agent's patterns, and throws a SynapseError when one is invalid. */
  readers(traits: AgentTraits): Readers {
    let readers = this.#readers.get(traits);
    if (!readers) {
      const { detection, routing } = traits;
      readers = {
        detect: detection.enabled ? errorDetector(detection.additional_patterns) : () => [],
        ignore: routing.ignore_patterns.map((source) => compilePattern(source)),
      };
      this.#readers.set(traits, readers);
    }
    return readers;
  }

  /** Ends the task by its turn's end, and routes the mentions. An answer that has checks comes here again after them. */
  conclude(agent: AgentEntry, task: TaskRecord | undefined, end: TurnEnd): void {
    const { lifecycle, retries, checks, log } = this.#hub;
    const { state, error, warnings } = judge(end, this.readers(agent.traits).detect, agent.traits.source);
    if (error) log.debug({ agent: agent.id, code: error.code, line: error.message }, 'error found');
    if (task || error) retries.noteOutcome(agent, error);
    // No task is handed over during a pause, so only the answer to a turn typed in the terminal shows that it is over.
    else if (state === 'completed' && end.taskId === null && end.reply !== '') retries.resume(agent);
    if (state === 'completed' && task?.checks && task.place === 'agent') {
      checks.begin(agent, task, end);
      return;
    }
    // A task that is unknown has been deleted.
    const canceled = state === 'canceled' || (task ? isCanceled(task) : end.taskId !== null);
    if (task) lifecycle.finish(task, state, { error, warnings, reply: end.reply, result: end.result });
    if (canceled || !agent.traits.routing.enabled) return;
    const cause = task ?? { threadId: newId(), hop: 0, origin: agent.authority, kind: 'message' as const };
    this.#routeMentions(agent, end.said ?? end.reply, cause);
  }

  #routeMentions(agent: AgentEntry, said: string, cause: Cause): void {
    const { registry, router, responses, eventLog, limits, log } = this.#hub;
    const sender = agentSender(agent, cause);
    const { profile, project, cwd, routing } = agent.traits;
    const namesake = registry
      .all()
      .some((other) => nameKey(other.name) === nameKey(profile) && (other.named || other.traits.project === project));
    const { mentions, passedOver, rest, fault } = scanMentions(said, {
      self: [agent.id, agent.name, ...(namesake ? [] : [profile])],
      known: [
        ...knownWords(registry.visibleTo(sender), registry.viewpoint(sender)),
        ...registry.people().map(({ name }) => name),
        HUMAN,
        ...this.#shippedProfiles,
      ],
      ignore: this.readers(agent.traits).ignore,
      anywhere: routing.anywhere,
    });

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
    if (failures.size > 0) responses.notify(agent, cause, [...failures].join('\n'));
  }
}
