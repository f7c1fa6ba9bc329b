import { AsyncLocalStorage } from 'node:async_hooks';
import { type Agent, PROGRAM_PROFILE } from '../model/agent.js';
import type { TurnEnd } from '../model/driver.js';
import { messageOf, SynapseError } from '../model/errors.js';
import { checkDepth } from '../model/size.js';
import { type Task, taskError } from '../model/task.js';
import type { Handover, OnBehalf, Registration } from '../protocol/rpc.js';
import { projectOf } from '../system/project.js';
import { AgentConnection } from './agent-connection.js';
import type { Endpoint } from './endpoint.js';
import type { ServedAgent, ServeOptions, TaskContext, TaskHandler } from './types.js';

const FIRST_PORT = 8140;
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
  const running = new Map<string, AbortController>();
  const asking = new Map<string, (answer: string) => void>();
  const end = (taskId: string, ending: Omit<TurnEnd, 'kind' | 'taskId'>): void => {
    asking.delete(taskId);
    if (running.delete(taskId)) connection.report({ kind: 'ended', taskId, ...ending });
  };
  const abort = (taskId: string, ending: Pick<TurnEnd, 'outcome' | 'error'>): void => {
    const controller = running.get(taskId);
    end(taskId, { ...ending, reply: '' });
    controller?.abort();
  };

  async function deliver({ task: handed }: Handover): Promise<void> {
    const controller = new AbortController();
    const taskId = handed.id;
    running.set(taskId, controller);
    connection.report({ kind: 'started', taskId });
    const task: Task = { ...handed, state: 'working', deliveredAt: new Date().toISOString() };
    const context: TaskContext = {
      get signal() {
        return controller.signal;
      },
      artifact(artifact) {
        answerOf(artifact, jsonDepth, connection.replyBytes);
        if (running.has(taskId)) connection.report({ kind: 'artifact', taskId, artifact });
      },
      askSender: (question) =>
        new Promise((resolve, reject) => {
          controller.signal.throwIfAborted();
          controller.signal.addEventListener('abort', () => reject(controller.signal.reason));
          asking.set(taskId, resolve);
          connection.report({ kind: 'question', taskId, question: String(question) });
        }),
    };
    try {
      const value = await handling.run(
        { endpoint, onBehalf: { credential: connection.credential, taskId } },
        handler,
        task,
        context,
      );
      end(taskId, { outcome: 'succeeded', ...answerOf(value, jsonDepth, connection.replyBytes) });
    } catch (error) {
      const code = (error as { code?: unknown } | null)?.code;
      const known = typeof code === 'string' && /^[A-Z][A-Z0-9_]{0,99}$/.test(code);
      end(taskId, {
        outcome: code === 'REJECTED' ? 'rejected' : 'failed',
        reply: '',
        error: taskError(known ? code : 'EXECUTION_FAILED', messageOf(error).slice(0, 65_536)),
      });
    }
  }

  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    clearInterval(heart);
    connection.update({ status: 'busy' });
    const error = taskError('AGENT_EXITED', `${options.name} was stopped during this task.`);
    for (const taskId of running.keys()) abort(taskId, { outcome: 'failed', error });
    closing ??= connection.close();
    return closing;
  };

  const connection: AgentConnection = new AgentConnection(
    endpoint,
    registration(endpoint, options),
    { status: 'idle', hold: null, pid: process.pid, relaunch: null },
    {
      deliver: (handover) =>
        closing ? connection.report({ kind: 'returned', taskId: handover.task.id }) : deliver(handover),
      interrupt: ({ taskId }) => taskId !== null && abort(taskId, { outcome: 'canceled' }),
      input({ taskId, text }) {
        const resolve = asking.get(taskId);
        if (!resolve) throw new SynapseError('CONFLICT', `Task ${taskId} waits for no answer.`);
        asking.delete(taskId);
        connection.report({ kind: 'question', taskId, question: null });
        resolve(text);
      },
      // A hub at a URL may be on another machine, and the environment may hold keys.
      ...('home' in endpoint && { workplace: () => ({ cwd: process.cwd(), env: process.env }) }),
      stop() {
        onStop();
        return close();
      },
    },
    () => {},
  );
  const silence = options.silenceMs ?? SILENCE_MS;
  const heart = setInterval(() => connection.heartbeat(silence), (silence || SILENCE_MS) / BEATS_PER_SILENCE);
  let agent: Agent;
  try {
    agent = await connection.open();
  } catch (error) {
    clearInterval(heart);
    throw error;
  }
  connection.heartbeat(silence);
  return { ...agent, close };
}

/** Text is the reply. Any other value is the result, and its JSON the reply. */
function answerOf(value: unknown, jsonDepth: number, replyBytes: number): Pick<TurnEnd, 'reply' | 'result'> {
  if (typeof value === 'string' || value === undefined || value === null) return { reply: value ?? '' };
  checkDepth(value, jsonDepth);
  const reply = JSON.stringify(value);
  if (Buffer.byteLength(reply) > replyBytes)
    throw new SynapseError('TOO_LARGE', `The result is larger than ${replyBytes} bytes.`);
  return { reply, result: JSON.parse(reply) };
}

function registration(endpoint: Endpoint, options: ServeOptions): Registration {
  const { name, unit, groups = [], capabilities = [], accept, concurrency = 1, outputRouting = false } = options;
  return {
    name,
    port: null,
    firstPort: FIRST_PORT,
    traits: {
      profile: PROGRAM_PROFILE,
      unit: unit ?? null,
      groups,
      capabilities,
      accept: accept ?? null,
      executes: false,
      cwd: process.cwd(),
      project: projectOf(process.cwd()),
      concurrency,
      source: 'prose',
      foldsUpdates: false,
      takesInput: true,
      routing: { enabled: outputRouting, anywhere: false, ignore_patterns: [] },
      detection: { enabled: true, additional_patterns: [] },
      hostPid: 'home' in endpoint ? process.pid : null,
      socket: null,
    },
  };
}
