import type { Command } from 'commander';
import { type AgentFlags, hostSpec, withAgentFlags } from '../agent-flags.js';
import { describeStart, startInBackground } from '../background.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(withAgentFlags(command))
    .description('start an agent in the background')
    .action(async (profile: string, args: string[], flags: AgentFlags & JsonFlag) => {
      show(flags, await startInBackground(await hostSpec(profile, args, flags)), describeStart);
    });
}
