import { resolve } from 'node:path';
import type { HubConnection } from '../client/connection.js';
import { hasCode } from '../model/errors.js';
import type { RunToPlay, WorkflowRun } from '../protocol/workflow.js';
import { newId } from '../system/ids.js';
import { validateChecks } from '../verify/task-check.js';
import { Coordinator } from './coordinator.js';
import { Journal, type Watcher } from './journal.js';
import { checkRecipients, checksOf } from './step-message.js';
import { fill, type LookUp } from './template.js';
import { WorkflowFile } from './workflow-file.js';

/** Checks the file, the inputs and every target, and only then stores the run. */
export async function startRun(
  hub: HubConnection,
  path: string,
  given: ReadonlyMap<string, string>,
): Promise<RunToPlay> {
  const file = new WorkflowFile(path);
  const { name, workflow } = file;
  const inputs = file.inputsFrom(given);
  const input: LookUp = ({ field }) => inputs[field] ?? '';
  const steps = workflow.stages.flatMap((stage) => stage.steps);
  for (const step of steps) {
    try {
      const checks = checksOf(step, input);
      if (checks) validateChecks(checks);
    } catch (error) {
      throw file.invalid(step, 'checks', error);
    }
  }
  for (const step of steps) {
    try {
      const recipients = await hub.call('recipients', { target: fill(step.to, input) });
      const [first] = recipients;
      if (first && recipients.every(({ stopped }) => stopped))
        throw file.invalid(
          step,
          'to',
          `${first.name} is not running. \`synapse up\` or \`synapse restart\` starts it.`,
        );
      checkRecipients(step, recipients);
    } catch (error) {
      throw hasCode(error, 'INVALID_TARGET', 'INVALID_INPUT') ? file.invalid(step, 'to', error) : error;
    }
  }
  const plan = workflow.stages.map((stage) => stage.steps.map(({ id }) => id));
  return hub.call('startRun', { id: newId(), name, file: resolve(path), pid: process.pid, inputs, plan, workflow });
}

/** Takes a run to its end. When this throws, the run stays where it is and can be resumed. */
export async function playRun(hub: HubConnection, run: RunToPlay, watcher: Watcher): Promise<WorkflowRun> {
  const { id } = run;
  try {
    if (run.state === 'running') {
      const ending = await new Coordinator(run, new Journal(hub, run, watcher)).play();
      return await hub.call('endRun', { id, ...ending }, true);
    }
  } catch (error) {
    if (!hasCode(error, 'RUN_ENDED')) throw error;
  }
  return hub.call('run', { id }, true);
}
