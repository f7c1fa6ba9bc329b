import type { TaskState } from '../model/task.js';
import type { TaskChecks } from '../model/verification.js';

export const RUN_ENDS = ['completed', 'failed', 'canceled'] as const;
/** `interrupted`: the process that coordinated it has gone. */
export const RUN_STATES = ['running', 'interrupted', ...RUN_ENDS] as const;
export const STEP_TYPES = ['TASK_ASSIGNMENT', 'ESCALATION'] as const;

export type RunEnd = (typeof RUN_ENDS)[number];
export type Fields = Record<string, string | number | boolean>;

/** One sending of a step, or one question to the person about it. Rounds count from 1. */
export interface StepKey {
  step: string;
  type: (typeof STEP_TYPES)[number];
  round: number;
}

export interface StepOutcome {
  state: RunEnd;
  reply: string;
  /** The fields that the step declares. */
  result: Fields;
  error: { code: string; message: string } | null;
}

export interface RunStep extends StepKey, Omit<StepOutcome, 'state'> {
  /** Its task's state, until it has an outcome. */
  state: TaskState;
  taskId: string | null;
  to: string | null;
  /** As in its task. */
  agentId: string | null;
  startedAt: string;
  finishedAt: string | null;
}

export interface RunSummary {
  /** Also the id of the thread that holds its tasks. */
  id: string;
  name: string;
  file: string;
  project: string | null;
  state: (typeof RUN_STATES)[number];
  error: string | null;
  inputs: Record<string, string>;
  /** The ids of the workflow's steps in order. Those in one list run in parallel. */
  plan: string[][];
  startedAt: string;
  finishedAt: string | null;
}

export interface WorkflowRun extends RunSummary {
  /** Oldest first. */
  steps: RunStep[];
}

export type NewRun = Pick<RunSummary, 'id' | 'name' | 'file' | 'inputs' | 'plan'> & { pid: number; workflow: unknown };

/** What a coordinator needs to play a run from its start. */
export interface RunToPlay extends WorkflowRun {
  workflow: unknown;
  /** How often it was resumed after it had failed. */
  revivals: number;
}

export interface StepMessage {
  to: string;
  text: string;
  checks?: TaskChecks;
  timeout?: number;
}

/** An agent that a step may reach. */
export interface StepRecipient {
  name: string;
  stopped: boolean;
  executes: boolean;
  /** What its profile can be loaded by. */
  profileRef: string | null;
}

type ById = { id: string };

/** The hub's methods for the runs of workflows. Each is safe to repeat. */
export interface WorkflowMethods {
  /** The one agent that a target stands for, or for `any:` each that it may. `id` is the run whose project counts. */
  recipients(params: Partial<ById> & { target: string }): StepRecipient[];
  startRun(params: NewRun): RunToPlay;
  resumeRun(params: ById & { pid: number }): RunToPlay;
  /** Stores the step and its message together. */
  sendStep(params: ById & StepKey & StepMessage): RunStep;
  /** The first outcome of a step stands. */
  endStep(params: ById & StepKey & { outcome: StepOutcome }): RunStep;
  /** Also cancels the tasks of its open steps. */
  endRun(params: ById & { state: RunEnd; error: string | null }): WorkflowRun;
  run(params: ById): WorkflowRun;
  runs(params: { limit?: number; cursor?: string }): { runs: RunSummary[]; next: string | null };
}
