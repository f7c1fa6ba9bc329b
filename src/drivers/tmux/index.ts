import type { DriverEvents } from '../../core/driver.js';
import { taskWarning } from '../../core/task.js';
import type { Terminal } from '../../terminal/terminal.js';
import { ScreenDriver } from '../prompt/screen-driver.js';
import type { AgentContext, TerminalDriver } from '../terminal-driver.js';
import { AdoptedClaude } from './claude-driver.js';

const FROM_SCREEN = taskWarning('READ_FROM_SCREEN', 'The reply was read off the screen, so its layout may differ.');

/** The driver for a program that Synapse did not start, and of which it has only the screen. */
export function drivePane(context: AgentContext, terminal: Terminal, events: DriverEvents): TerminalDriver {
  const marked: DriverEvents = {
    readiness: events.readiness,
    report(report) {
      if (report.kind === 'ended' && report.taskId !== null && (report.outcome === 'answered' || report.reply))
        events.report({ kind: 'warning', taskId: report.taskId, warning: FROM_SCREEN });
      events.report(report);
    },
  };
  const Driver = context.profile.driver === 'claude' ? AdoptedClaude : ScreenDriver;
  return new Driver(context, terminal, marked);
}
