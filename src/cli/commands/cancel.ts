import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description('cancel a task, and interrupt its turn if it has begun')
    .argument('<id>')
    .action(async (id: string, flags: JsonFlag) => {
      show(flags, await connectHere().call('cancel', { id }), (task) => `Canceled task ${task.id} for ${task.to}.`);
    });
}
