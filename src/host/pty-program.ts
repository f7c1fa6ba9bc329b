import type { TerminalKind } from '../drivers/agent-kind.js';
import { Pty } from '../terminal/pty.js';
import { Terminal } from '../terminal/terminal.js';
import type { ProgramSource } from './program-source.js';

/** Starts the program in a PTY of its own. */
export function ownPty(kind: TerminalKind): ProgramSource {
  return {
    async start(context, events, display) {
      const { prepare } = await kind.load();
      const { launch, attach } = await prepare(context);
      let onExit: (status: number) => void = () => {};
      const exited = new Promise<number>((resolve) => {
        onExit = resolve;
      });
      const pty: Pty = new Pty(launch, display.size, {
        output: (bytes) => display.show(bytes),
        started: events.started,
        stopped: () => void events.suspended().then(() => pty.resume()),
        exited: onExit,
      });
      const terminal = new Terminal(pty, display.size);
      display.connect(terminal, (size) => pty.resize(size));
      return {
        driver: attach(terminal, events),
        exited: exited.then((status) => ({ status, how: `exited with status ${status}` })),
        end: () => pty.end(),
      };
    },
  };
}
