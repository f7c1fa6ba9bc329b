import type { DriverEvents } from '../core/driver.js';
import { DRIVERS } from '../drivers/index.js';
import type { RunContext, TerminalDriver } from '../drivers/terminal-driver.js';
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
  /** Resolves to the exit status, after the last output. */
  exited: Promise<number>;
  end(): Promise<void>;
}

export async function startProgram(context: RunContext, display: Display, events: ProgramEvents): Promise<Program> {
  const { prepare } = await DRIVERS[context.profile.driver]();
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
  return { driver: attach(terminal, events), exited, end: () => pty.end() };
}
