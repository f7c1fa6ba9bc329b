import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { wholeNumber } from '../flags.js';
import { type JsonFlag, show, withJson } from '../output.js';
import { collectPages } from '../pages.js';
import { taskTable } from '../task-text.js';

export function define(command: Command): void {
  command.description('deal with messages that could not be delivered');
  withJson(command.command('list'))
    .description('show the dead letters, newest first')
    .option('--limit <count>', 'at most this many', wholeNumber, 1000)
    .action(async (flags: JsonFlag & { limit: number }) => {
      const hub = connectHere();
      const tasks = await collectPages((page) => hub.call('deadLetters', page), flags.limit);
      show(flags, tasks, () => (tasks.length > 0 ? taskTable(tasks) : 'No dead letters.'));
    });
  withJson(command.command('retry'))
    .description('queue a dead letter again')
    .argument('<id>')
    .action(async (id: string, flags: JsonFlag) => {
      show(
        flags,
        await connectHere().call('retryDead', { id }),
        (task) => `Queued task ${task.id} for ${task.to} again.`,
      );
    });
  withJson(command.command('purge'))
    .description('give up on all dead letters; they stay in the history as failed')
    .action(async (flags: JsonFlag) => {
      show(flags, await connectHere().call('purgeDead', {}), ({ purged }) => `Dead letters purged: ${purged}.`);
    });
}
