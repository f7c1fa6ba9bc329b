import type { Command } from 'commander';
import { ownCredential } from '../../core/credential.js';
import { SynapseError } from '../../core/errors.js';
import { Home } from '../../core/home.js';
import { readToken } from '../../core/token.js';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description("print the owner's token for the HTTP API")
    .action(async (flags: JsonFlag) => {
      const home = new Home();
      if (ownCredential(home))
        throw new SynapseError('FORBIDDEN', "An agent does not get the owner's token. Its own is in SYNAPSE_AGENT.");
      await connectHere().hello(); // The hub makes the token.
      show(flags, { token: readToken(home) }, ({ token }) => token);
    });
}
