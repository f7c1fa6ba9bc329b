import type { Agent } from '../model/agent.js';
import type { Task, TaskState } from '../model/task.js';

/** Starts the half of a sign-in that the page keeps. */
export const PAGE_KEY_PREFIX = 'page.';
/** A sign-in link is the hub's address, `/`, this, and the code. A fragment never reaches a server or its log. */
export const SIGN_IN_FRAGMENT = '#sign-in=';

/** What `synapse ui` lends to the agents that are started from its page. */
export interface Surroundings {
  cwd: string;
  env: Record<string, string>;
  umask: number;
}

export interface DashboardMethods {
  signInCode(params: { surroundings?: Surroundings }): { code: string; expiresAt: string };
}

/** Something that waits for the person. Its `id` lasts for as long as it asks the same. */
export type Need = { id: string } & (
  | { kind: 'prompt'; agent: Agent; task: Task | null }
  | { kind: 'question' | 'message' | 'dead'; task: Task }
  | { kind: 'halted'; task: Task; reason: string }
);

export interface Needs {
  needs: Need[];
  /** Also counts those that the list has no room for. */
  total: number;
}

export interface ThreadSummary {
  id: string;
  /** The start of its first message. */
  title: string;
  /** These four describe its latest 1,000 tasks. A name that two agents share is there twice. */
  participants: string[];
  /** In the same order. Null for all but an agent that still exists. */
  participantIds: (string | null)[];
  tasks: number;
  state: TaskState;
  /** Why it is halted. */
  halted: string | null;
  updatedAt: string;
}

export interface SearchMatch
  extends Pick<Task, 'id' | 'threadId' | 'from' | 'senderId' | 'to' | 'agentId' | 'state' | 'queuedAt'> {
  /** The text around the first word that was found. */
  excerpt: string;
}

/** What can be done with an agent besides messaging it. */
export interface AgentControls {
  /** `live` has a terminal socket. `screen` can only be read, as a tmux pane. */
  terminal: 'live' | 'screen' | null;
  restart: boolean;
}

export interface StartOptions {
  profiles: string[];
  /** The default folder. */
  cwd: string;
  /** Whose environment a new agent gets: that of the `synapse ui` that signed the caller in, or the hub's bare one. */
  environment: 'lent' | 'hub';
}
