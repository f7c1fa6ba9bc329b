import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description('delete a thread from the disk, such as one with a pasted secret; what is open in it is canceled')
    .argument('<thread>', 'its id, or that of one of its tasks')
    .action(async (thread: string, flags: JsonFlag) => {
      show(
        flags,
        await connectHere().call('forget', { thread }),
        ({ threadId, tasks }) =>
          `Deleted thread ${threadId}. Tasks in it: ${tasks}. An agent that got them may keep its own transcript.`,
      );
    });
}
