import { spawn } from 'node:child_process';
import { HUMAN, wordFor } from '../../model/agent.js';
import { LONGEST_TIMER_MS } from '../../parsing/duration.js';
import { type TaskRecord, toTask } from '../../store/records.js';
import type { Hub } from '../hub.js';
import type { AgentEntry, Cause } from '../state/agent-entry.js';
import { system } from '../state/sender.js';

const NOTIFY_MS = 30_000;
const NOTIFY_AT_ONCE = 4;
const NOTIFY_BACKLOG = 100;
// The environment has a size limit. The whole task is on the command's standard input.
const NOTIFY_TEXT_CHARS = 1000;

/** The address `human`: messages, escalations and notices that stay open until the person deals with them. */
export class HumanInbox {
  readonly #hub: Hub;
  readonly #command: string[] | null;
  /** A timer while a hold lasts; null once it is known that no notice about one is open. */
  readonly #holds = new WeakMap<AgentEntry, NodeJS.Timeout | null>();
  readonly #backlog: (() => void)[] = [];
  #notifying = 0;

  constructor(hub: Hub, command: string[] | null) {
    this.#hub = hub;
    this.#command = command;
  }

  receive(task: TaskRecord): void {
    if (task.type === 'STATUS_UPDATE') {
      this.#hub.lifecycle.finish(task, 'completed', { known: true });
      return;
    }
    if (task.timeout) this.#hub.lifecycle.change(task, { dueAt: Date.now() + task.timeout });
    this.#hub.lifecycle.ask(task, `An answer from the person: synapse reply ${task.id} <text>`);
    this.alert(task, task.content);
  }

  tell(content: string, about: { cause?: Cause; correlationId?: string }): void {
    const { correlationId, cause = null } = about;
    this.#hub.router.post(system(cause), [HUMAN], { kind: 'notice', priority: 'high', content, correlationId });
  }

  reply(task: TaskRecord, text: string): void {
    const { lifecycle, threads } = this.#hub;
    lifecycle.finish(task, 'completed', { reply: text });
    threads.renew(task.threadId);
  }

  /** Runs the notify command of the config. The text reaches it as data, never as part of the command. */
  alert(task: TaskRecord, text: string): void {
    const [command, ...args] = this.#command ?? [];
    if (!command || this.#backlog.length >= NOTIFY_BACKLOG) return;
    const env = {
      ...process.env,
      SYNAPSE_TASK: task.id,
      SYNAPSE_FROM: task.sender,
      SYNAPSE_MESSAGE: text.slice(0, NOTIFY_TEXT_CHARS).replaceAll('\0', ''),
    };
    const run = (): void => {
      this.#notifying++;
      const child = spawn(command, args, {
        env,
        stdio: ['pipe', 'ignore', 'ignore'],
        timeout: NOTIFY_MS,
        killSignal: 'SIGKILL',
      });
      child.on('error', () => {}); // `close` follows.
      child.on('close', (status) => {
        if (status !== 0) this.#hub.log.error({ command, status }, 'the notify command failed');
        this.#notifying--;
        this.#backlog.shift()?.();
      });
      child.stdin.on('error', () => {}).end(`${JSON.stringify(toTask(task))}\n`);
    };
    this.#hub.store.afterCommit(() => (this.#notifying < NOTIFY_AT_ONCE ? run() : this.#backlog.push(run)));
  }

  /** Tells the person when work has waited for them too long, and takes the notice back when it goes on. */
  watchHold(agent: AgentEntry): void {
    const { store, lifecycle, limits } = this.#hub;
    const timer = this.#holds.get(agent);
    // A turn may take an hour, and is no hold.
    const blocked = agent.link !== null && agent.status !== 'busy' && agent.state.hold !== null;
    const held = !agent.isPerson && agent.load > agent.othersLoad && (agent.status === 'waiting' || blocked);
    const correlationId = `hold:${agent.authority}`;
    if (held && !timer) {
      const remind = (): void => {
        if (!this.#holds.get(agent) || store.tasks.correlated(correlationId).length > 0) return;
        const text = `Work for ${agent.name} waits for ${agent.waitingFor ?? 'a dialog'}.${agent.traits.socket ? ` See \`synapse attach ${wordFor(agent, this.#hub.registry.all())}\`.` : ''}`;
        this.tell(text, { correlationId });
      };
      this.#holds.set(
        agent,
        setTimeout(() => this.#hub.later(remind), Math.min(limits.long_hold, LONGEST_TIMER_MS)).unref(),
      );
    } else if (!held && timer !== null) {
      clearTimeout(timer);
      this.#holds.set(agent, null);
      for (const notice of store.tasks.correlated(correlationId)) {
        if (notice.kind === 'notice' && notice.place === 'person') lifecycle.finish(notice, 'completed');
      }
    }
  }
}
