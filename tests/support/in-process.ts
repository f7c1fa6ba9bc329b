// Runs `synapse` inside the test's process. Each command has its own folder and streams, so several can run at once.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Readable } from 'node:stream';
import { runCommandLine } from '../../src/cli/command-line.js';
import type { Output } from './base-world.js';

type Surroundings = { home: string; cwd: string; input: string | Buffer };

const running = new AsyncLocalStorage<Surroundings & { output: Output }>();

for (const name of ['stdout', 'stderr']) {
  const write = process[name].write.bind(process[name]);
  process[name].write = (text, ...rest) => {
    const command = running.getStore();
    if (!command) return write(text, ...rest);
    command.output[name] += text;
    return true;
  };
}

const ownCwd = process.cwd;
process.cwd = () => running.getStore()?.cwd ?? ownCwd();

const ownStdin = Object.getOwnPropertyDescriptor(process, 'stdin').get;
Object.defineProperty(process, 'stdin', {
  get: () => (running.getStore() ? Readable.from([Buffer.from(running.getStore().input)]) : ownStdin.call(process)),
});

/** For commands that only talk to the hub, and end. Paths must be absolute: the file system keeps the process's folder. */
export async function runInProcess(args: string[], surroundings: Surroundings) {
  const output = { stdout: '', stderr: '' };
  process.env.SYNAPSE_HOME = surroundings.home;
  await running.run({ ...surroundings, output }, runCommandLine, args);
  const code = Number(process.exitCode ?? 0);
  process.exitCode = undefined;
  return { code, ...output };
}
