import type { Command } from 'commander';
import type { TaskQuery } from '../../model/message.js';
import { connectHere } from '../connection.js';
import { wholeNumber } from '../flags.js';
import { type JsonFlag, show, withJson } from '../output.js';
import { collectPages } from '../pages.js';
import { taskTable } from '../task-text.js';

export function define(command: Command): void {
  withJson(command)
    .description('list tasks, newest first')
    .option('--agent <agent>', 'only those to or from this agent')
    .option('--thread <thread>', 'only those of this thread')
    .option('--state <state>', 'only those in this state')
    .option('--limit <count>', 'at most this many', wholeNumber, 50)
    .action(async ({ json, limit, ...filter }: JsonFlag & TaskQuery & { limit: number }) => {
      const hub = connectHere();
      const tasks = await collectPages((page) => hub.call('tasks', { ...filter, ...page }), limit);
      show({ json }, tasks, () => (tasks.length > 0 ? taskTable(tasks) : 'No tasks.'));
    });
}
