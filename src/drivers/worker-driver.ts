import type { Work } from '../client/work-driver.js';
import type { Agent } from '../model/agent.js';
import type { Delivery, Report } from '../model/driver.js';
import type { Profile } from '../model/profile.js';

export interface WorkContext {
  agent: Agent;
  report(report: Report): void;
  log(trouble: unknown): void;
}

export type BeginWork = (delivery: Delivery, context: WorkContext) => Work;

/** A driver that runs no program exports this as `prepareWorker`. What it throws keeps the agent from joining. */
export type PrepareWorker = (profile: Profile, args: string[]) => BeginWork;
