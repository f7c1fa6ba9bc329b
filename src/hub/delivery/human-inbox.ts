import { spawn } from 'node:child_process';
import { type TaskRecord, toTask } from '../../store/records.js';
import type { Store } from '../../store/store.js';
import type { Log } from '../state/log.js';
import type { TaskLifecycle } from '../state/task-lifecycle.js';

const NOTIFY_MS = 30_000;
const NOTIFY_AT_ONCE = 4;
const NOTIFY_BACKLOG = 100;
// The environment has a size limit. The whole task is on the command's standard input.
const NOTIFY_TEXT_CHARS = 1000;

interface Uses {
  store: Store;
  log: Log;
  lifecycle: TaskLifecycle;
  /** The command that tells the person of a message. */
  notify: string[] | null;
}

/** The address `human`: messages, escalations and notices that stay open until the person deals with them. */
export class HumanInbox {
  readonly #uses: Uses;
  readonly #backlog: (() => void)[] = [];
  #notifying = 0;

  constructor(uses: Uses) {
    this.#uses = uses;
  }

  receive(task: TaskRecord): void {
    if (task.type === 'STATUS_UPDATE') {
      this.#uses.lifecycle.finish(task, 'completed', { known: true });
      return;
    }
    this.#uses.lifecycle.askPerson(task, `An answer from the person: synapse reply ${task.id} <text>`);
    this.alert(task, task.content);
  }

  /** Runs the notify command of the config. The text reaches it as data, never as part of the command. */
  alert(task: TaskRecord, text: string): void {
    const [command, ...args] = this.#uses.notify ?? [];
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
        if (status !== 0) this.#uses.log.error({ command, status }, 'the notify command failed');
        this.#notifying--;
        this.#backlog.shift()?.();
      });
      child.stdin.on('error', () => {}).end(`${JSON.stringify(toTask(task))}\n`);
    };
    this.#uses.store.afterCommit(() => (this.#notifying < NOTIFY_AT_ONCE ? run() : this.#backlog.push(run)));
  }
}
