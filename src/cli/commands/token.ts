import type { Command } from 'commander';
import { SynapseError } from '../../model/errors.js';
import { splitTargets } from '../../model/targets.js';
import { TOKEN_RIGHTS, type TokenRight } from '../../model/tokens.js';
import type { TokenInfo } from '../../protocol/operations/tokens.js';
import { ownCredential } from '../../system/credentials/credential.js';
import { readToken } from '../../system/credentials/owner-token.js';
import { Home } from '../../system/home.js';
import { connectHere } from '../connection.js';
import { wholeNumber } from '../flags.js';
import { type JsonFlag, printErr, show, table, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description("print the owner's token, or manage tokens for others")
    .enablePositionalOptions()
    .action(printOwn);
  withJson(command.command('create'))
    .description('make a token for someone else; it is shown this once')
    .argument('<name>', 'the sender that its messages show')
    .requiredOption('--agent <target...>', 'the agents, units or groups that it may reach, or all')
    .option('--scope <right...>', `any of ${TOKEN_RIGHTS.join(', ')}`, ['send', 'read'])
    .option('--rate <count>', 'requests a minute', wholeNumber, 600)
    .action(async (name: string, flags: JsonFlag & { agent: string[]; scope: string[]; rate: number }) => {
      const rights = splitTargets(flags.scope).map((right) => right.toLowerCase()) as TokenRight[];
      const made = await connectHere().call('createToken', {
        name,
        agents: flags.agent,
        rights,
        requestsPerMinute: flags.rate,
      });
      printErr(`Token ${made.id} for ${name}. It cannot be shown again.`);
      show(flags, made, ({ token }) => token);
    });
  withJson(command.command('list'))
    .description('show the tokens for others')
    .action(async (flags: JsonFlag) => show(flags, await connectHere().call('tokens', {}), describe));
  withJson(command.command('revoke'))
    .description('end a token at once; its waiting messages are rejected')
    .argument('<token>', 'its id or name')
    .action(async (token: string, flags: JsonFlag) => {
      show(flags, await connectHere().call('revokeToken', { token }), ({ name }) => `Revoked the token of ${name}.`);
    });
}

async function printOwn(flags: JsonFlag): Promise<void> {
  const home = new Home();
  if (ownCredential(home)) throw new SynapseError('FORBIDDEN', "An agent does not get the owner's token.");
  await connectHere().hello(); // The hub makes the token.
  show(flags, { token: readToken(home) }, ({ token }) => token);
}

function describe(tokens: TokenInfo[]): string {
  if (tokens.length === 0) return 'No tokens. `synapse token create` makes one.';
  const rows = tokens.map(({ id, name, agents, rights, requestsPerMinute }) => [
    id,
    name,
    agents.join(),
    rights.join(),
    `${requestsPerMinute}/min`,
  ]);
  return table([['ID', 'NAME', 'AGENTS', 'SCOPE', 'RATE'], ...rows]);
}
