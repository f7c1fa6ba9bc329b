import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description('let a halted thread go on, with a fresh budget')
    .argument('<thread>')
    .action(async (thread: string, flags: JsonFlag) => {
      const tasks = await connectHere().call('resume', { thread });
      show(flags, tasks, () => `Resumed thread ${thread}. Messages that go on: ${tasks.length}.`);
    });
}
