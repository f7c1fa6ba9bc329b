import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { HubConnection } from '../client/connection.js';
import { route } from '../client/send.js';
import { kindOf } from '../drivers/catalog.js';
import type { Agent } from '../model/agent.js';
import { isForShell, type Profile } from '../model/profile.js';
import { isFinished, type Task } from '../model/task.js';
import { type Diagnosis, type Finding, ok, problem, warning } from './finding.js';

const ADVICE: Record<string, string> = {
  UNSUPPORTED_SETTING: 'Change that setting, and probe again.',
  HOOK_BLOCKED: 'Have that hook let messages through, and probe again.',
};

const takesMessages = ({ status, waitingFor }: Agent): boolean => status === 'idle' && waitingFor === null;
const goesNoFurther = ({ status }: Agent): boolean => status === 'waiting' || status === 'stopped';

/** Gives a new agent one turn, and says which of its signals came. It ends at the first that did not. */
export class Probe {
  readonly #hub: HubConnection;
  readonly #agent: string;
  readonly #profile: Profile;
  readonly #giveUp: Promise<undefined>;
  readonly #word = `probe${randomBytes(4).toString('hex')}`;

  constructor(hub: HubConnection, agent: string, profile: Profile, timeoutMs: number) {
    this.#hub = hub;
    this.#agent = agent;
    this.#profile = profile;
    this.#giveUp = delay(timeoutMs, undefined, { ref: false });
  }

  async *run(): AsyncGenerator<Finding> {
    const ready = await this.#checkReady();
    yield { check: 'ready', ...ready };
    if (ready.status !== 'ok') return;

    const task = await this.#turn();
    if (task.deliveredAt === null) return yield { check: 'received', ...(await this.#failure(task)) };
    yield { check: 'received', ...ok('it took the message') };
    if (!isFinished(task.state)) return yield { check: 'turn end', ...(await this.#failure(task)) };
    yield { check: 'turn end', ...this.#checkEnd(task) };
    yield { check: 'reply', ...(task.state === 'completed' ? this.#checkReply(task) : await this.#failure(task)) };
    if (task.state === 'completed') yield { check: 'ready again', ...(await this.#checkReady()) };
  }

  async #checkReady(): Promise<Diagnosis> {
    const agent = await this.#watch(
      () => this.#look(),
      (now) => takesMessages(now) || goesNoFurther(now),
    );
    return takesMessages(agent) ? ok('it waits for a message') : this.#stuck(agent);
  }

  async #turn(): Promise<Task> {
    const { tasks } = await route(this.#hub, { target: this.#agent, content: this.#message() });
    const id = tasks[0]?.id ?? '';
    const [task] = await this.#watch(
      () => Promise.all([this.#hub.call('task', { id }), this.#look()]),
      ([{ state }, agent]) => isFinished(state) || goesNoFurther(agent),
    );
    return task;
  }

  /** Harmless, also to a program that runs what it is sent. */
  #message(): string {
    if (isForShell(this.#profile)) return `echo ${this.#word}`;
    return this.#profile.executes ? `"${this.#word}"` : `Use no tools. Reply with only this word: ${this.#word}`;
  }

  #checkEnd({ warnings }: Task): Diagnosis {
    if (!warnings.some(({ code }) => code === 'SIGNAL_MISSING')) return ok('it was seen');
    return problem(
      'Its hooks did not report the turn, so replies are read off the screen: late, and at most one screen long.',
      'Turn hooks on in its settings. If they are on, install the version that `synapse doctor` names as tested.',
    );
  }

  #checkReply({ reply }: Task): Diagnosis {
    if (reply?.includes(this.#word)) return ok(reply);
    return warning(
      `It lacks the word ${this.#word}: ${JSON.stringify(reply)}`,
      'If the program did say that word, its reply is misread: check its version, or the patterns of its profile.',
    );
  }

  async #failure({ error }: Task): Promise<Diagnosis> {
    if (!error) return this.#stuck(await this.#look());
    return problem(
      `${error.code}: ${error.message}`,
      ADVICE[error.code] ?? 'Check its sign-in, key and quota, and that it answers without Synapse.',
    );
  }

  async #stuck({ id, status, waitingFor }: Agent): Promise<Diagnosis> {
    const { screen } = await this.#hub.call('screen', { agent: id }).catch(() => ({ screen: '' }));
    const { command } = this.#profile;
    const hint = kindOf(this.#profile).usesModel
      ? 'check its version with `synapse doctor`'
      : 'check idle_regex and busy_regex in its profile';
    return problem(
      `It is ${status}${waitingFor ? `, and waits for ${waitingFor}` : ''}.${screen && ` Its screen:\n${screen}`}`,
      status === 'waiting'
        ? `Run \`${command}\` in this folder, answer what it asks, and probe again.`
        : `If it was only slow, give a longer --timeout. Otherwise ${hint}.`,
    );
  }

  #look(): Promise<Agent> {
    return this.#hub.call('agent', { agent: this.#agent });
  }

  /** Looks after every event. Resolves to what it saw last, once that is as wanted or the time is up. */
  async #watch<Seen>(look: () => Promise<Seen>, isWanted: (seen: Seen) => boolean): Promise<Seen> {
    for (let after = (await this.#hub.call('events', {})).last; ; ) {
      const seen = await look();
      const next = isWanted(seen) ? undefined : await Promise.race([this.#giveUp, this.#hub.call('events', { after })]);
      if (!next) return seen;
      after = next.last;
    }
  }
}
