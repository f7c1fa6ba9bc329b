import { setTimeout as delay } from 'node:timers/promises';
import { Link } from '../client/link.js';
import type { Agent } from '../core/agent.js';
import { messageOf, SynapseError } from '../core/errors.js';
import { Home, sha256 } from '../core/home.js';
import { projectOf } from '../core/project.js';
import { taskError } from '../core/task.js';
import type { Handover, Registration } from '../core/wire.js';
import { connectRemote } from '../drivers/a2a/connect.js';
import { Contexts } from '../drivers/a2a/contexts.js';
import { RemoteTask, type Surroundings } from '../drivers/a2a/remote-task.js';
import type { RemoteSpec } from './remote-spec.js';

const PROFILE = 'a2a';
const FIRST_PORT = 8140;
const CONCURRENCY = 8;
// How long an agent that is stopped waits for the remote agent to take its cancels.
const FAREWELL_MS = 3000;

/** Makes this process stand in for a remote A2A agent at the hub. */
export async function standIn(spec: RemoteSpec): Promise<Agent> {
  const home = new Home(spec.home);
  const remote = await connectRemote(spec.access);
  const log = (trouble: unknown): void =>
    console.error(`${new Date().toISOString()} ${spec.name}: ${messageOf(trouble)}`);
  const around: Surroundings = {
    remote,
    contexts: new Contexts(home.file('remote', `${sha256(`${spec.name} ${spec.access.url}`).slice(0, 16)}.json`)),
    timeout: spec.access.connectTimeout,
    report: (report) => link.report(report),
    log,
  };
  const running = new Map<string, RemoteTask>();
  const runs = new Set<Promise<unknown>>();
  let stopping = false;

  function deliver({ task, submit }: Handover): void {
    if (stopping) link.report({ kind: 'returned', taskId: task.id });
    else if (!submit) {
      const error = taskError(
        'UNDELIVERABLE',
        `${spec.name} is a remote agent, so it has no input box to leave a draft in.`,
      );
      link.report({ kind: 'ended', taskId: task.id, outcome: 'rejected', reply: '', error });
    } else {
      const one = new RemoteTask(task, around);
      running.set(task.id, one);
      const run = one.run().finally(() => {
        runs.delete(run);
        if (running.get(task.id) === one) running.delete(task.id);
      });
      runs.add(run);
    }
  }

  async function stop(): Promise<void> {
    stopping = true;
    link.update({ status: 'busy' });
    const error = taskError('AGENT_EXITED', `${spec.name} was stopped during this task.`);
    for (const one of running.values()) one.callOff({ outcome: 'failed', error });
    await Promise.race([Promise.all(runs), delay(FAREWELL_MS)]);
    await link.close();
    process.exit();
  }

  const link: Link = new Link(
    { home },
    registrationOf(spec, remote.skills),
    {
      status: 'idle',
      hold: null,
      pid: process.pid,
      relaunch: { profile: PROFILE, args: [], conversation: null, remote: spec.remote },
    },
    {
      deliver,
      interrupt: ({ taskId }) => running.get(taskId ?? '')?.callOff({ outcome: 'canceled' }),
      input({ taskId, text }) {
        const one = running.get(taskId);
        if (!one) throw new SynapseError('CONFLICT', `Task ${taskId} has ended.`);
        one.answer(text);
      },
      stop,
    },
    log,
  );
  const agent = await link.open();
  process.on('SIGTERM', stop).on('SIGINT', stop);
  return agent;
}

function registrationOf({ name, unit, groups, accept, cwd }: RemoteSpec, capabilities: string[]): Registration {
  return {
    name,
    port: null,
    firstPort: FIRST_PORT,
    traits: {
      profile: PROFILE,
      unit,
      groups,
      capabilities,
      accept,
      executes: false,
      cwd,
      project: projectOf(cwd),
      concurrency: CONCURRENCY,
      source: 'prose',
      foldsUpdates: false,
      takesInput: true,
      // Words from outside the machine reach only whoever asked for them.
      routing: { enabled: false, anywhere: false, ignore_patterns: [] },
      detection: { enabled: true, additional_patterns: [] },
      hostPid: process.pid,
      socket: null,
    },
  };
}
