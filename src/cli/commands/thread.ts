import type { Command } from 'commander';
import { readThread } from '../../client/thread.js';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';
import { withProgress } from '../progress.js';
import { endedBadly } from '../task-text.js';
import { threadText } from '../thread-text.js';

export function define(command: Command): void {
  withJson(command)
    .description('show a whole exchange, oldest first')
    .argument('<thread>', 'its id, or that of one of its tasks')
    .option('--wait', 'wait until none of its tasks is open; exit 1 unless the first completed')
    .action(async (word: string, flags: JsonFlag & { wait?: boolean }) => {
      const hub = connectHere();
      let thread = await readThread(hub, word);
      if (flags.wait && thread.open) {
        const { id, tasks } = thread;
        thread = await withProgress(() => readThread(hub, id, { wait: true }), {
          first: async () => tasks,
          wholeThread: true,
        });
      }
      show(flags, thread, threadText);
      if (flags.wait && thread.tasks.slice(0, 1).some(endedBadly)) process.exitCode = 1;
    });
}
