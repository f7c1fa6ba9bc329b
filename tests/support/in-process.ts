// Runs `synapse` inside the test's process. Each command has its own folder and streams, so several can run at once.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Readable } from 'node:stream';
import { runCommandLine } from '../../src/cli/command-line.js';
import type { Printout } from './printout.js';

type Surroundings = { home: string; cwd: string; input: string | Buffer; printout: Printout };

const running = new AsyncLocalStorage<Surroundings>();

for (const name of ['stdout', 'stderr'] as const) {
  const write = process[name].write.bind(process[name]);
  process[name].write = (text, ...rest) => {
    const command = running.getStore();
    if (!command) return write(text, ...rest);
    command.printout.add(name, text);
    return true;
  };
}

const ownCwd = process.cwd;
process.cwd = () => running.getStore()?.cwd ?? ownCwd();

const ownStdin = Object.getOwnPropertyDescriptor(process, 'stdin').get;
Object.defineProperty(process, 'stdin', {
  get: () => (running.getStore() ? Readable.from([Buffer.from(running.getStore().input)]) : ownStdin.call(process)),
});

/**
 * Resolves to the exit code. For commands that start no agent, and end by themselves. A path must be absolute, since the
 * file system goes by the folder of the process.
 */
export async function runInProcess(args: string[], surroundings: Surroundings) {
  process.env.SYNAPSE_HOME = surroundings.home;
  await running.run(surroundings, runCommandLine, args);
  const code = Number(process.exitCode ?? 0);
  process.exitCode = undefined;
  return code;
}
