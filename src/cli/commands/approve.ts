import type { Command } from 'commander';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';

/** Both `approve` and `deny`. */
export function define(command: Command): void {
  const allow = command.name() === 'approve';
  withJson(command)
    .description(`${allow ? 'allow' : 'refuse'} what an agent's permission prompt asks for`)
    .argument('<agent>')
    .action(async (agent: string, flags: JsonFlag) => {
      show(
        flags,
        await connectHere().call('answer', { agent, allow }),
        ({ name }) => `${allow ? 'Approved' : 'Denied'} for ${name}.`,
      );
    });
}
