import { constants } from 'node:os';
import type { Host } from './host.js';

/** Makes a signal or a fault end the program in good order. Returns the exit status that the signal asks for. */
export function stopOnSignals(host: Host): () => number | undefined {
  let status: number | undefined;
  for (const name of ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGQUIT'] as const) {
    process.on(name, () => {
      status ??= 128 + constants.signals[name];
      host.stop();
    });
  }
  // A fault of ours must not take the person's session with it.
  process.on('uncaughtException', (error) => host.log(error.stack ?? error));
  return () => status;
}
