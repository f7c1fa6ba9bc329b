import type { Colleague } from '../model/colleague.js';
import type { Driver, DriverEvents } from '../model/driver.js';
import type { Profile } from '../model/profile.js';
import type { Launch } from '../terminal/pty.js';
import type { Terminal } from '../terminal/terminal.js';

/** What a driver gets to prepare one run of its program. */
export interface RunContext {
  profile: Profile;
  agent: { id: string; name: string };
  /** For a model's instructions: whom it can write to as the run begins. */
  peers: Colleague[];
  /** The profile's command, its arguments and the person's, and the agent's whole environment. */
  launch: Launch;
  /** A private folder for this run's hooks and files. It is removed afterwards. */
  runDir: string;
  /** The program and arguments that run `synapse` itself. */
  synapseCommand: string[];
  /** The conversation to go on with, as an earlier run's `conversation()` gave it. */
  resume: string | null;
  replyBytes: number;
  /** No person's terminal shows it, unless one attaches. */
  background: boolean;
}

/** The part of that which also holds for a program that Synapse did not start. */
export type AgentContext = Pick<RunContext, 'profile' | 'runDir' | 'replyBytes'>;

export type TerminalDriver = Driver & Required<Pick<Driver, 'answer' | 'conversation'>>;

export interface PreparedRun {
  launch: Launch;
  /** Called once, before the program's first output. */
  attach(terminal: Terminal, events: DriverEvents): TerminalDriver;
}

/** A driver whose program runs in a terminal exports this as `prepare`. */
export type Prepare = (context: RunContext) => Promise<PreparedRun>;
