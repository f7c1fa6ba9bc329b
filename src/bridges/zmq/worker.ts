import type { HubConnection } from '../../client/connection.js';
import { handling, serve } from '../../client/program-agent.js';
import type { ServedAgent, TaskContext } from '../../client/types.js';
import { type Agent, nameKey } from '../../model/agent.js';
import { fromErrorBody, SynapseError } from '../../model/errors.js';
import type { Task } from '../../model/task.js';
import type { OnBehalf } from '../../protocol/rpc.js';
import { afterAwake } from '../../system/awake.js';
import { newId } from '../../system/ids.js';
import { type BridgeClient, handedOverTo, isMember } from '../bridge-client.js';
import { timestamp } from '../response.js';
import type { WorkerRegistration } from './frames.js';

/** A DEALER. Sending resolves to false once its connection has gone. */
export interface Dealer {
  key: string;
  send(frame: object): Promise<boolean>;
}

/** What a worker knows of its broker. */
export interface Crew {
  client: BridgeClient;
  /** For what a guest may not do: cancel what a worker's agent has sent. */
  owner: HubConnection;
  isDead(agentId: string): boolean;
  /** Its agent is stopping. */
  left(worker: Worker): void;
}

/** The answer, the failure, or null when the worker died first. */
type Ending = string | Error | null;

const SILENCE_MS = 10_000;
const BEATS_PER_SILENCE = 5;
const LONGEST_BEAT_MS = 1000;

/** The agent that the bridge serves on behalf of a DEALER. It outlives the DEALER until its questions are passed on. */
export class Worker {
  readonly registration: WorkerRegistration;
  /** Undefined once it is dead. */
  dealer: Dealer | undefined;
  agent: ServedAgent | undefined;
  readonly #crew: Crew;
  readonly #asked = new Map<string, { end(ending: Ending): void; onBehalf: OnBehalf | undefined }>();
  #tasks = 0;
  #beat: NodeJS.Timeout | undefined;
  #stopListening: (() => void) | undefined;

  constructor(registration: WorkerRegistration, crew: Crew) {
    this.registration = registration;
    this.#crew = crew;
  }

  /** What it asks while it works belongs to the thread of its newest task. */
  get onBehalf(): OnBehalf | undefined {
    return [...this.#asked.values()].at(-1)?.onBehalf;
  }

  async join(dealer: Dealer): Promise<void> {
    const { name, unit, groups, capabilities, concurrency } = this.registration;
    const { connection, limits } = this.#crew.client;
    const options = {
      name,
      unit,
      groups: groups ?? [],
      capabilities: capabilities ?? [],
      concurrency: concurrency ?? 1,
    };
    // A question that waits in its mailbox comes at once, but must not overtake REGISTERED.
    const welcomed: Promise<void> = serve(
      connection.endpoint,
      options,
      (task, context) => welcomed.then(() => this.#work(task, context)),
      limits.jsonDepth,
      () => this.#dismiss(),
    ).then((agent) => {
      this.agent = agent;
      this.welcome(dealer);
    });
    await welcomed;
  }

  get #silenceMs(): number {
    return this.registration.silence_ms ?? SILENCE_MS;
  }

  welcome(dealer: Dealer): void {
    const beat = Math.ceil(Math.min(this.#silenceMs / BEATS_PER_SILENCE, LONGEST_BEAT_MS));
    if (!this.dealer) this.#crew.client.log(`The worker ${this.registration.name} has registered.`);
    this.#stopClocks();
    this.dealer = dealer;
    this.#beat = setInterval(() => this.probe(), beat);
    this.heard();
    this.#send({ type: 'REGISTERED', name: this.registration.name, agent_id: this.agent?.id, heartbeat_ms: beat });
  }

  heard(): void {
    const silence = this.#silenceMs;
    this.#stopListening?.();
    if (this.dealer) this.#stopListening = afterAwake(silence, () => this.die(`was silent for ${silence} ms`));
  }

  /** A ROUTER learns of a closed connection only by sending on it. */
  probe(): Promise<void> {
    return this.#send({ type: 'HEARTBEAT' });
  }

  end(taskId: string, ending: string | Error): void {
    const asked = this.#asked.get(taskId);
    if (!asked) throw new SynapseError('NOT_FOUND', 'That task is not yours, or it has ended.');
    asked.end(ending);
  }

  die(how: string): void {
    if (!this.dealer) return;
    this.dealer = undefined;
    this.#stopClocks();
    this.#crew.client.log(`The worker ${this.registration.name} ${how}.`);
    for (const { end } of this.#asked.values()) end(null);
    if (this.#tasks === 0) this.close();
  }

  async close(): Promise<void> {
    this.dealer = undefined;
    this.#stopClocks();
    this.#crew.left(this);
    await this.agent?.close();
  }

  /** The person has stopped its agent. */
  #dismiss(): void {
    this.#send({ type: 'STOP' });
    this.close();
  }

  async #work(task: Task, context: TaskContext): Promise<string> {
    this.#tasks++;
    try {
      const ending = (await this.#ask(task, context.signal)) ?? (await this.#handOver(task, context));
      if (ending instanceof Error) throw ending;
      return ending;
    } finally {
      const more = !this.dealer && (await this.#hasMoreToHandOver());
      // After the task's end has been reported.
      if (--this.#tasks === 0 && !more) setImmediate(() => this.dealer || this.#tasks > 0 || this.close());
    }
  }

  async #ask({ id, from, to, content }: Task, canceled: AbortSignal): Promise<Ending> {
    canceled.throwIfAborted();
    if (!this.dealer) return null;
    try {
      return await new Promise<Ending>((end) => {
        this.#asked.set(id, { end, onBehalf: handling.getStore()?.onBehalf });
        canceled.addEventListener('abort', () => {
          if (this.#asked.has(id)) this.#send({ type: 'CANCEL', task_id: id });
          end(canceled.reason);
        });
        this.#send({
          type: 'QUESTION',
          sender: from,
          target: to,
          timestamp: timestamp(),
          question: content,
          task_id: id,
        });
      });
    } finally {
      this.#asked.delete(id);
    }
  }

  // Through the hub and within the task, so that the first sender gets the answer and reaches no further than before.
  async #handOver({ content, priority }: Task, { signal, artifact }: TaskContext): Promise<string | Error> {
    const { client } = this.#crew;
    const [heir] = this.#heirs(await client.agents());
    if (!heir) {
      const why = `${this.registration.name} went away, and no other member of its groups is running.`;
      return new SynapseError('AGENT_EXITED', why);
    }
    signal.throwIfAborted();
    const message = { id: newId(), target: heir.id, content, metadata: { priority } };
    const cancel = async (): Promise<void> => {
      const [task] = (await client.call('tasks', { message: message.id })).tasks;
      if (task) await this.#crew.owner.call('cancel', { id: task.id }, true);
    };
    // It may have ended meanwhile.
    signal.addEventListener('abort', () => cancel().catch(() => {}));
    const onBehalf = handling.getStore()?.onBehalf;
    const { tasks } = await client.call('route', { message, single: true, wait: true, onBehalf });
    const { agent, answer, error } = await client.outcome(tasks[0] as Task);
    artifact(handedOverTo(agent));
    return error ? fromErrorBody(error) : answer;
  }

  async #hasMoreToHandOver(): Promise<boolean> {
    const agents = await this.#crew.client.agents();
    return agents.some(({ id, queued }) => id === this.agent?.id && queued > 0) && this.#heirs(agents).length > 0;
  }

  /** The living members of its groups: those of its first group first, then the least busy. */
  #heirs(agents: Agent[]): Agent[] {
    const { name, groups, unit } = this.registration;
    const load = ({ queued, taskId }: Agent): number => queued + Number(taskId !== null);
    const living = agents
      .filter(({ id, status }) => status !== 'stopped' && !this.#crew.isDead(id))
      .filter((agent) => nameKey(agent.name) !== nameKey(name))
      .sort((a, b) => load(a) - load(b));
    return [groups ?? [], unit ?? []].flat().flatMap((set) => living.filter((agent) => isMember(agent, set)));
  }

  async #send(frame: object): Promise<void> {
    const { dealer } = this;
    if (dealer && !(await dealer.send(frame)) && dealer === this.dealer) this.die('has gone');
  }

  #stopClocks(): void {
    clearInterval(this.#beat);
    this.#stopListening?.();
  }
}
