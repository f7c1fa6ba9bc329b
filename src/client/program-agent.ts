import { AsyncLocalStorage } from 'node:async_hooks';
import { FIRST_AGENT_PORT, PROGRAM_PROFILE } from '../model/agent.js';
import type { OnBehalf, Registration } from '../protocol/rpc.js';
import { traitsWith } from '../protocol/traits.js';
import { projectOf } from '../system/project.js';
import { AgentRuntime } from './agent-runtime.js';
import type { Endpoint } from './endpoint.js';
import { FunctionTask } from './function-task.js';
import type { ServedAgent, ServeOptions, TaskHandler } from './types.js';
import { WorkDriver } from './work-driver.js';

const SILENCE_MS = 30_000;
const BEATS_PER_SILENCE = 3;

/** Whatever a handler sends, it sends as its agent and in its task's thread. */
export const handling = new AsyncLocalStorage<{ endpoint: Endpoint; onBehalf: OnBehalf }>();

/** A function as an agent. */
export async function serve(
  endpoint: Endpoint,
  options: ServeOptions,
  handler: TaskHandler,
  jsonDepth: number,
  onStop: () => void = () => {},
): Promise<ServedAgent> {
  const close = (): Promise<void> => {
    clearInterval(heart);
    return runtime.leave(`${options.name} was stopped during this task.`);
  };
  const runtime: AgentRuntime = new AgentRuntime({
    endpoint,
    registration: registration(endpoint, options),
    state: { status: 'idle', hold: null, pid: process.pid, relaunch: null },
    controls: {
      // A hub at a URL may be on another machine, and the environment may hold keys.
      ...('home' in endpoint && { workplace: () => ({ cwd: process.cwd(), env: process.env }) }),
      stop() {
        onStop();
        return close();
      },
    },
    log: () => {},
  });
  const { connection, report } = runtime;
  const asAgent: TaskHandler = (task, context) =>
    handling.run(
      { endpoint, onBehalf: { credential: connection.credential, taskId: task.id } },
      handler,
      task,
      context,
    );
  const driver = new WorkDriver(
    ({ task }) => new FunctionTask(task, { handler: asAgent, jsonDepth, replyBytes: connection.replyBytes, report }),
  );

  const silence = options.silenceMs ?? SILENCE_MS;
  const heart = setInterval(() => connection.heartbeat(silence), (silence || SILENCE_MS) / BEATS_PER_SILENCE);
  try {
    const agent = await runtime.join(() => driver);
    connection.heartbeat(silence);
    return { ...agent, close };
  } catch (error) {
    clearInterval(heart);
    throw error;
  }
}

function registration(endpoint: Endpoint, options: ServeOptions): Registration {
  const { name, unit, groups = [], capabilities = [], accept, concurrency = 1, outputRouting = false } = options;
  return {
    name,
    port: null,
    firstPort: FIRST_AGENT_PORT,
    traits: traitsWith({
      profile: PROGRAM_PROFILE,
      unit: unit ?? null,
      groups,
      capabilities,
      accept: accept ?? null,
      cwd: process.cwd(),
      project: projectOf(process.cwd()),
      concurrency,
      takesInput: true,
      routing: { enabled: outputRouting, anywhere: false, ignore_patterns: [] },
      hostPid: 'home' in endpoint ? process.pid : null,
    }),
  };
}
