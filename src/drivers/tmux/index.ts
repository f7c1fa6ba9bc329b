import type { DriverEvents } from '../../model/driver.js';
import { taskWarning } from '../../model/task.js';
import { StatusRequest } from '../prompt/exit-status.js';
import { ScreenDriver } from '../prompt/screen-driver.js';
import type { AgentContext, TerminalDriver } from '../terminal-driver.js';
import { AdoptedClaude } from './claude-driver.js';
import type { Pane } from './pane.js';
import { tellsStatus } from './program-names.js';

const FROM_SCREEN = taskWarning('READ_FROM_SCREEN', 'The reply was read off the screen, so its layout may differ.');

/** Makes the driver for a program that Synapse did not start. */
export type DrivePane = (context: AgentContext, pane: Pane, events: DriverEvents) => TerminalDriver;

export const driveClaudePane: DrivePane = (context, pane, events) => new AdoptedClaude(context, pane, events);

export const drivePromptPane: DrivePane = (context, pane, events) => {
  const { terminal, program } = pane;
  const marked: DriverEvents = {
    readiness: events.readiness,
    report(report) {
      if (report.kind === 'ended' && report.taskId !== null && (report.outcome === 'answered' || report.reply))
        events.report({ kind: 'warning', taskId: report.taskId, warning: FROM_SCREEN });
      events.report(report);
    },
  };
  const status = tellsStatus(program, context.profile) ? new StatusRequest(terminal.screen) : undefined;
  return new ScreenDriver(context, terminal, marked, status);
};
