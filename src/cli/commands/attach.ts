import { once } from 'node:events';
import { createConnection } from 'node:net';
import type { Command } from 'commander';
import { asOneLine } from '../../drivers/prompt/one-line.js';
import { SynapseError } from '../../model/errors.js';
import type { HostMethods } from '../../protocol/attach.js';
import { Peer } from '../../protocol/peer.js';
import { PersonTerminal } from '../../terminal/person-terminal.js';
import { connectHere } from '../connection.js';
import { printErr } from '../output.js';

// Ctrl+] as a plain terminal sends it, and under the two keyboard protocols that coding CLIs turn on.
const DETACH = /\x1d|\x1b\[93;5(:1)?u|\x1b\[27;5;93~/;
const CLEAR = '\x1b[H\x1b[2J';

export function define(command: Command): void {
  command
    .description("use an agent's terminal from this one; Ctrl+] leaves it running")
    .argument('<agent>')
    .action(attach);
}

async function attach(word: string): Promise<void> {
  const { agent, traits, relaunch } = await connectHere().call('launchOf', { agent: word });
  if (agent.status === 'stopped')
    throw new SynapseError(
      'AGENT_STOPPED',
      `${agent.name} is not running. \`synapse restart ${agent.id}\` starts it again.`,
    );
  if (relaunch?.pane) {
    const { socket, id } = relaunch.pane;
    const command = `tmux -S ${asOneLine('{shell}', socket)} ${process.env.TMUX ? 'switch-client' : 'attach'} -t ${id}`;
    throw new SynapseError('UNSUPPORTED', `${agent.name} is in a tmux pane. Go there with: ${command}`);
  }
  if (!traits.socket) throw new SynapseError('UNSUPPORTED', `${agent.name} has no terminal.`);
  const person = new PersonTerminal(`\`synapse screen ${agent.id}\` prints its screen.`);

  // A copy of the screen knows which modes to undo, even if the host is killed.
  const { Screen } = await import('../../terminal/screen.js');
  const copy = new Screen(person.size);
  const socket = createConnection(traits.socket);
  const host = new Peer<HostMethods>(socket);
  host.handler = (_output, params) => {
    const bytes = Buffer.from((params as { data: string }).data, 'base64');
    person.write(bytes);
    copy.feed(bytes);
  };
  let detached = false;
  const detach = (): void => {
    detached = true;
    setImmediate(() => socket.end());
  };
  for (const name of ['SIGTERM', 'SIGHUP', 'SIGINT']) process.on(name, detach);

  person.undoModes = () => copy.modes.undo();
  person.listen(
    (bytes) => {
      const at = bytes.toString('latin1').search(DETACH);
      if (at !== 0) host.tell('keys', { data: bytes.toString('base64', 0, at < 0 ? undefined : at) });
      if (at >= 0) detach();
    },
    (size) => {
      copy.xterm.resize(size.cols, size.rows);
      host.tell('resize', size);
    },
  );
  person.write(CLEAR);
  host.tell('attach', person.size);
  await once(socket, 'close').finally(() => person.restore());
  printErr(detached ? `\nDetached. ${agent.name} keeps running.` : `\nThe connection to ${agent.name} has ended.`);
}
