import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { hasCode, messageOf } from '../model/errors.js';
import { afterAwake } from '../system/awake.js';
import { signal as sendSignal } from '../system/processes.js';
import { ifJson, type Json, JsonNumber, readJson } from './exact-json.js';

export interface RunOptions {
  timeLimit: number;
  cwd?: string;
  /** The whole environment. The default is this process's. */
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** Only the end of the output matters, so there may be any amount. */
  tailOnly?: boolean;
  /** Gives the command true pipes for its output, as a shell would. */
  piped?: boolean;
}

/** It either came to its own end, or `failure` says why not. `stderr` is only the end of what was printed there. */
export type Run = { stdout: string; stderr: string } & ({ exitCode: number } | Failure);

interface Failure {
  failure: string;
  /** The program, when it never started. */
  unstarted?: string;
}

const LARGEST_OUTPUT = 8 * 1024 * 1024;
export const CHECK_TIME_LIMIT_MS = 30_000;
export const WORK_TIME_LIMIT_MS = 600_000;
const TAIL_BYTES = 2000;
// What the command left in the background may hold its output open for ever.
const DRAIN_MS = 2000;
// Node's "pipes" are sockets. A script cannot open /dev/stderr on one, and in Codex's sandbox a Node program that
// writes to one loses its output. The exit code comes on descriptor 3.
const PIPED = '{ { (exec "$@") 3>&- 4>&-; echo $? >&3; } 2>&1 >&4 | /bin/cat >&2; } 4>&1 | /bin/cat';

/** Runs an argument list with no input, and leaves nothing of its process group. Never rejects. */
export async function runCommand(words: string[], options: RunOptions): Promise<Run> {
  const { cwd, env, signal, piped } = options;
  const [program = '', ...args] = piped ? ['/bin/sh', '-c', PIPED, 'synapse', ...words] : words;
  try {
    signal?.throwIfAborted();
    const child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe', piped ? 'pipe' : 'ignore'],
    });
    await once(child, 'spawn');
    return await supervise(child, options);
  } catch (error) {
    const missing = cwd && !existsSync(cwd) ? `the folder ${cwd} is gone` : `there is no program ${program}`;
    const failure = `could not start: ${hasCode(error, 'ENOENT') ? missing : messageOf(error)}`;
    return { stdout: '', stderr: '', failure, unstarted: program };
  }
}

async function supervise(child: ChildProcess, { timeLimit, signal, tailOnly }: RunOptions): Promise<Run> {
  const group = -(child.pid as number);
  const [out, err] = [child.stdout as Readable, child.stderr as Readable];
  // Its input closes when this process dies, by SIGKILL too, and it then ends the group in our stead.
  const guard = spawn('/bin/sh', ['-c', `read -r line; kill -s KILL -- ${group}`], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });

  let failure: string | undefined;
  const end = (cause: string): void => {
    failure ??= cause;
    sendSignal(group, 'SIGKILL');
  };
  const cancel = (): void => end('was called off');
  const stdout = tailOnly
    ? tailOf(out)
    : wholeOf(out, () => end(`printed more than ${LARGEST_OUTPUT} bytes, and was ended`));
  const stderr = tailOf(err);
  const liftLimit = afterAwake(timeLimit, () =>
    end(`did not end within its time limit of ${timeLimit / 1000}s (--time-limit), and was ended`),
  );
  let timer: NodeJS.Timeout | undefined;
  guard.on('error', (error) => end(`could not be supervised: ${error.message}`));
  signal?.addEventListener('abort', cancel);
  let exitCode: number | undefined;
  const letGo = (): void => {
    if (child.exitCode === null && child.signalCode === null) sendSignal(group, 'SIGKILL');
    for (const pipe of child.stdio) pipe?.destroy();
  };
  const drain = (code: number | null): void => {
    exitCode ??= code ?? undefined;
    liftLimit();
    clearTimeout(timer);
    // The immediate lets a busy event loop read what is still in the pipes.
    timer = setTimeout(() => setImmediate(letGo), DRAIN_MS);
  };
  child.stdio[3]?.on('data', (code) => drain(Number(code)));
  child.once('exit', (code) => {
    sendSignal(group, 'SIGKILL');
    guard.kill('SIGKILL');
    drain(child.stdio[3] ? null : code);
  });

  const [, killedBy] = await once(child, 'close');
  liftLimit();
  clearTimeout(timer);
  signal?.removeEventListener('abort', cancel);
  const output = { stdout: stdout(), stderr: stderr() };
  if (failure === undefined && exitCode !== undefined) return { ...output, exitCode };
  return { ...output, failure: failure ?? `was ended by ${killedBy ?? 'a signal'}` };
}

function wholeOf(pipe: Readable, tooMuch: () => void): () => string {
  const chunks: Buffer[] = [];
  let bytes = 0;
  pipe.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > LARGEST_OUTPUT) tooMuch();
    else chunks.push(chunk);
  });
  return () => new TextDecoder().decode(Buffer.concat(chunks));
}

function tailOf(pipe: Readable): () => string {
  let tail = Buffer.alloc(0);
  pipe.on('data', (chunk: Buffer) => {
    tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
  });
  return () => tail.toString();
}

export interface Output {
  value: Json;
  isJson: boolean;
  exitCode: number;
}

/** What a report says of a run: its JSON, or else its text and exit code. */
export function outputOf({ stdout, exitCode }: { stdout: string; exitCode: number }): Output {
  const json = ifJson(() => readJson(stdout));
  if (json !== undefined) return { value: json, isJson: true, exitCode };
  const value = new Map<string, Json>().set('stdout', stdout).set('exitCode', new JsonNumber(String(exitCode)));
  return { value, isJson: false, exitCode };
}
