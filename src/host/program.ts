import { DRIVERS } from '../drivers/index.js';
import type { RunContext, TerminalDriver } from '../drivers/terminal-driver.js';
import type { DriverEvents } from '../model/driver.js';
import { Pty } from '../terminal/pty.js';
import { Terminal } from '../terminal/terminal.js';
import type { Display } from './display.js';

export interface ProgramEvents extends DriverEvents {
  started(pid: number): void;
  /** The program has suspended itself. It goes on when this resolves. */
  suspended(): Promise<void>;
}

/** One life of the wrapped program. */
export interface Program {
  driver: TerminalDriver;
  /** Resolves after the last output. `how` follows the agent's name: "exited with status 1". */
  exited: Promise<{ status: number; how: string }>;
  end(): Promise<void>;
}

/** Where a host's program comes from. */
export interface ProgramSource {
  start(context: RunContext, display: Display, events: ProgramEvents): Promise<Program>;
  /** Gives back what it holds, when the agent cannot be registered. */
  abandon?(): Promise<void>;
}

export const OWN_PTY: ProgramSource = { start: startOnPty };

async function startOnPty(context: RunContext, display: Display, events: ProgramEvents): Promise<Program> {
  const { prepare } = await DRIVERS[context.profile.driver as keyof typeof DRIVERS]();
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
}
