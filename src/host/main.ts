// A host in the background. `synapse start` and `synapse add` run it.
import { setTimeout as delay } from 'node:timers/promises';
import { SynapseError } from '../model/errors.js';
import { runLaunched } from '../system/launch.js';
import { Host } from './host.js';
import type { RemoteSpec } from './remote-spec.js';
import { stopOnSignals } from './signals.js';
import type { HostSpec } from './spec.js';

// After this long `start` returns an agent that is still starting.
const READY_MS = 60_000;

await runLaunched(async (spec: HostSpec | RemoteSpec) => {
  if ('remote' in spec) return (await (await import('./remote-agent.js')).standIn(spec)).id;
  if (spec.profile.driver === 'model') return (await (await import('./model-agent.js')).serveModel(spec)).id;
  const host = new Host(spec, spec.pane && (await (await import('./pane-program.js')).adoptPane(spec.pane)));
  const agent = await host.join();
  stopOnSignals(host);
  const ended = host.run(agent);
  const status = await Promise.race([host.ready, delay(READY_MS, undefined, { ref: false }), ended]);
  if (typeof status === 'number') {
    const screen = host.display.terminal?.screen.text();
    throw new SynapseError(
      'AGENT_EXITED',
      `${spec.profile.command} exited with status ${status} as it started.${screen ? `\n${screen}` : ''}`,
    );
  }
  void ended.catch((error) => host.log(error)).then(() => process.exit());
  return agent.id;
});
