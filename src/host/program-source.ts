import type { ProcessEvents, Program } from '../drivers/process-driver.js';
import type { RunContext } from '../drivers/terminal-driver.js';
import type { Display } from './display.js';

export interface ProgramEvents extends ProcessEvents {
  /** The program has suspended itself. It goes on when this resolves. */
  suspended(): Promise<void>;
}

/** Where a host's program comes from: a PTY, a tmux pane, or a driver that starts it by itself. */
export interface ProgramSource {
  start(context: RunContext, events: ProgramEvents, display: Display): Promise<Program>;
  /** Gives back what it holds, when the agent cannot be registered. */
  abandon?(): Promise<void>;
}
