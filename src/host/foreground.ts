import { PersonTerminal } from '../terminal/person-terminal.js';
import { openHost } from './open-host.js';
import { stopOnSignals } from './signals.js';
import type { HostSpec } from './spec.js';

/** Wraps the program in this terminal, and resolves to its exit status. */
export async function runInForeground(spec: HostSpec): Promise<number> {
  const person = new PersonTerminal(`\`synapse start ${spec.profileRef}\` runs the agent without one.`);
  const host = await openHost(spec);
  const agent = await host.join();
  const signalStatus = stopOnSignals(host);
  const { display } = host;
  host.suspend = () => person.suspend();
  person.undoModes = () => display.undoModes();
  display.add(person);
  person.listen(
    (bytes) => display.press(bytes),
    () => display.fit(),
  );
  const status = await host.run(agent, () => person.restore());
  return signalStatus() ?? status;
}
