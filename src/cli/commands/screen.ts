import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description("print an agent's screen")
    .argument('<agent>')
    .action(async (agent: string, flags: JsonFlag) => {
      show(flags, await connectHere().call('screen', { agent }), ({ screen }) => screen);
    });
}
