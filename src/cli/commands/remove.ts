import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description('stop an agent, cancel its waiting messages and forget it')
    .argument('<agent>')
    .action(async (agent: string, flags: JsonFlag) => {
      show(flags, await connectHere().call('remove', { agent }), ({ name }) => `Removed ${name}.`);
    });
}
