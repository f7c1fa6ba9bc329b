// Finds the hosts of a home without a hub, so that agents can be stopped when none can run.
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Agent } from '../model/agent.js';
import { hasCode } from '../model/errors.js';
import type { Home } from '../system/home.js';
import { signal } from '../system/processes.js';

// All names have one length, so all sockets lie in one folder.
const PID_DIGITS = 7;
const GREETING_MS = 5000;

export interface PresentHost {
  agent: Agent;
  /** Resolves once the host has ended. */
  stop(): Promise<void>;
}

export function rollCallSocket(home: Home, pid: number | string): string {
  return home.socket(`host-${String(pid).padStart(PID_DIGITS, '0')}`);
}

/** Tells whoever connects which agent this process runs. That proves the process id, which a file could not. */
export function answerRollCall(home: Home, agent: Agent): void {
  const path = rollCallSocket(home, process.pid);
  const remove = (): void => rmSync(path, { force: true });
  remove();
  process.once('exit', remove);
  createServer((caller) =>
    caller
      .on('error', () => {})
      .resume()
      .unref()
      .write(`${JSON.stringify(agent)}\n`),
  )
    .on('error', () => {}) // The agent works without it.
    .listen(path)
    .unref();
}

/** `silent` counts the hosts that are there and do not answer, as when they are suspended. */
export async function callRoll(home: Home): Promise<{ present: PresentHost[]; silent: number }> {
  const sample = rollCallSocket(home, 0);
  const start = sample.slice(0, sample.lastIndexOf('-') + 1);
  const paths = readdirSync(dirname(sample)).map((name) => join(dirname(sample), name));
  const answers = await Promise.allSettled(paths.filter((path) => path.startsWith(start)).map(call));
  return {
    present: answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : [])),
    silent: answers.filter((answer) => answer.status === 'rejected' && hasCode(answer.reason, 'ABORT_ERR')).length,
  };
}

async function call(path: string): Promise<PresentHost> {
  const socket = createConnection(path);
  const closed = new Promise((resolve) => socket.once('close', resolve));
  try {
    const [line] = await once(createInterface(socket), 'line', { signal: AbortSignal.timeout(GREETING_MS) });
    const agent: Agent = JSON.parse(line);
    return {
      agent,
      async stop() {
        socket.ref();
        if (agent.hostPid !== null && signal(agent.hostPid, 'SIGTERM')) await closed;
      },
    };
  } finally {
    socket.on('error', () => {}).unref();
  }
}
