import type { Command } from 'commander';
import { type AgentFlags, withMembershipFlags } from '../agent-flags.js';
import { describeStart, startInBackground } from '../background.js';
import { type JsonFlag, show, withJson } from '../output.js';
import { paneSpec } from '../pane-spec.js';

interface AddFlags extends AgentFlags, JsonFlag {
  tmux: string;
  tmuxSocket?: string;
  profile?: string;
}

export function define(command: Command): void {
  command
    .description('make an agent of a program that already runs in a tmux pane')
    .argument('<name>', "the agent's name")
    .requiredOption('--tmux <pane>', 'the pane, as tmux names it: %3, or work:1.0')
    .option('--tmux-socket <path>', "the tmux server's socket (default: the one that tmux would use)")
    .option('--profile <profile>', "how to read the program (default: by the pane's command)");
  withJson(withMembershipFlags(command)).action(async (name: string, flags: AddFlags) => {
    const request = { target: flags.tmux, socket: flags.tmuxSocket, profileRef: flags.profile };
    show(flags, await startInBackground(paneSpec(request, { ...flags, name })), describeStart);
  });
}
