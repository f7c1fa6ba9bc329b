import type { Driver, DriverEvents } from '../model/driver.js';
import type { RunContext } from './terminal-driver.js';

export interface ProcessEvents extends DriverEvents {
  started(pid: number): void;
}

/** One life of an agent's program. */
export interface Program {
  driver: Driver;
  /** Resolves after the last output. `how` follows the agent's name: "exited with status 1". */
  exited: Promise<{ status: number; how: string }>;
  /** Ends the program and all that it started. */
  end(): Promise<void>;
}

/**
 * A driver whose program needs no terminal exports this as `start`. It resolves without waiting for the program to be
 * ready, because until then the host has nothing to stop.
 */
export type StartProcess = (context: RunContext, events: ProcessEvents) => Promise<Program>;
