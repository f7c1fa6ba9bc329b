import type { Command } from 'commander';
import type { Task } from '../../model/task.js';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';
import { withTaskProgress } from '../progress.js';
import { endedBadly, taskDetails } from '../task-text.js';

export function define(command: Command): void {
  withJson(command)
    .description('show one task')
    .argument('<id>')
    .option('--wait', 'wait for it to end; exit 1 unless it completed')
    .action(async (id: string, flags: JsonFlag & { wait?: boolean }) => {
      const answer = (): Promise<Task> => connectHere().call('task', { id, wait: flags.wait });
      const task = await (flags.wait ? withTaskProgress(answer, id) : answer());
      show(flags, task, taskDetails);
      if (flags.wait && endedBadly(task)) process.exitCode = 1;
    });
}
