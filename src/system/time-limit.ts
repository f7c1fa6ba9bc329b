import { type Context, createContext, Script } from 'node:vm';

export const OUT_OF_TIME = Symbol('out of time');

let runner: { script: Script; context: Context } | undefined;

/** Breaks off synchronous work wherever it stands, even inside a RegExp. Each call costs a thread's start. */
export function within<T>(ms: number, work: () => T): T | typeof OUT_OF_TIME {
  runner ??= { script: new Script('work()'), context: createContext() };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: Math.max(1, Math.ceil(ms)) });
  } catch (error) {
    // It comes from the other context, so it is no `Error` of ours.
    if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return OUT_OF_TIME;
    throw error;
  } finally {
    runner.context.work = undefined;
  }
}
