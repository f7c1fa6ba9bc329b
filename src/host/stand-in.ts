import { setTimeout as delay } from 'node:timers/promises';
import { AgentConnection } from '../client/agent-connection.js';
import type { Agent } from '../model/agent.js';
import type { Report, TurnEnd } from '../model/driver.js';
import { messageOf, SynapseError } from '../model/errors.js';
import { taskError } from '../model/task.js';
import type { Handover, Registration, Relaunch, Workplace } from '../protocol/rpc.js';
import type { Home } from '../system/home.js';
import { answerRollCall } from './roll-call.js';

// How long an agent that is stopped waits for its tasks to wind up, such as for a remote agent to take its cancels.
const FAREWELL_MS = 3000;

/** One task under way. It reports its own start and end. */
export interface Work {
  run(): Promise<void>;
  /** Ends the task at once. */
  cancel(ending: Pick<TurnEnd, 'outcome' | 'error'>): void;
  /** Takes the sender's answer, if it asks questions. */
  answer?(text: string): void;
}

export interface Standing {
  agent: Agent;
  report(report: Report): void;
  log(trouble: unknown): void;
}

interface StandIn {
  home: Home;
  registration: Registration;
  relaunch: Relaunch;
  begin(handover: Handover, standing: Standing): Work;
}

/** Makes this process an agent without a terminal, whose work is done at another address. It exits when stopped. */
export async function standInFor({ home, registration, relaunch, begin }: StandIn): Promise<Agent> {
  const name = registration.name ?? registration.traits.profile;
  const log = (trouble: unknown): void => console.error(`${new Date().toISOString()} ${name}: ${messageOf(trouble)}`);
  const report = (one: Report): void => connection.report(one);
  const running = new Map<string, Work>();
  const runs = new Set<Promise<unknown>>();
  let stopping = false;

  async function deliver(handover: Handover): Promise<void> {
    const agent = await joined;
    const taskId = handover.task.id;
    if (stopping) report({ kind: 'returned', taskId });
    else if (!handover.submit) {
      const error = taskError('UNDELIVERABLE', `${name} has no terminal, so it has no input box to leave a draft in.`);
      report({ kind: 'ended', taskId, outcome: 'rejected', reply: '', error });
    } else {
      const work = begin(handover, { agent, report, log });
      running.set(taskId, work);
      const run = work.run().finally(() => {
        runs.delete(run);
        if (running.get(taskId) === work) running.delete(taskId);
      });
      runs.add(run);
    }
  }

  async function interrupt({ taskId }: { taskId: string | null }): Promise<void> {
    await joined; // As a delivery does, so that it cannot overtake one.
    running.get(taskId ?? '')?.cancel({ outcome: 'canceled' });
  }

  function input({ taskId, text }: { taskId: string; text: string }): void {
    const work = running.get(taskId);
    if (!work?.answer) throw new SynapseError('CONFLICT', `Task ${taskId} waits for no answer.`);
    work.answer(text);
  }

  async function stop(): Promise<void> {
    stopping = true;
    connection.update({ status: 'busy' });
    const error = taskError('AGENT_EXITED', `${name} was stopped during this task.`);
    for (const work of running.values()) work.cancel({ outcome: 'failed', error });
    await Promise.race([Promise.all(runs), delay(FAREWELL_MS)]);
    await connection.close();
    process.exit();
  }

  const workplace = (): Workplace => ({ cwd: registration.traits.cwd, env: process.env as Workplace['env'] });
  const state = { status: 'idle', hold: null, pid: process.pid, relaunch } as const;
  const connection: AgentConnection = new AgentConnection(
    { home },
    registration,
    state,
    { deliver, interrupt, input, stop, workplace },
    log,
  );
  const joined = connection.open();
  process.on('SIGTERM', stop).on('SIGINT', stop);
  answerRollCall(home, await joined);
  return joined;
}
