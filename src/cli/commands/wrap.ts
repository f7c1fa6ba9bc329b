import type { Command } from 'commander';
import { kindOf } from '../../drivers/catalog.js';
import type { HostSpec } from '../../host/spec.js';
import { hasCode, messageOf, SynapseError } from '../../model/errors.js';
import { nearNames } from '../../model/near-names.js';
import { Home } from '../../system/home.js';
import { type AgentFlags, hostSpec, withAgentFlags } from '../agent-flags.js';

/** `synapse <profile>`. A word that is no profile may be a mistyped command. */
export function define(command: Command, commands: string[]): void {
  withAgentFlags(command)
    .description('wrap a program in this terminal')
    .configureHelp({ commandUsage: () => 'synapse <profile> [options] [-- args...]' })
    .showHelpAfterError("(the program's own arguments go after --)")
    .action(async (profile: string, args: string[], flags: AgentFlags) => {
      const spec = await terminalSpec(profile, args, flags).catch((error) => {
        const [near] = hasCode(error, 'UNKNOWN_PROFILE') ? nearNames(profile, commands) : [];
        throw near
          ? new SynapseError('UNKNOWN_PROFILE', `${messageOf(error)} Or did you mean \`synapse ${near}\`?`)
          : error;
      });
      const { runInForeground } = await import('../../host/foreground.js');
      process.exit(await runInForeground(spec));
    });
}

/** An agent without a terminal is turned away first, ahead of a missing key and of any worktree. */
async function terminalSpec(profile: string, args: string[], flags: AgentFlags): Promise<HostSpec> {
  const { findProfile } = await import('../../settings/profile-folders.js');
  const { driver, name } = findProfile(profile, new Home());
  const kind = kindOf({ driver });
  if (kind.runs === 'terminal') return hostSpec(profile, args, flags);
  throw new SynapseError(
    'NO_TERMINAL',
    `${name} is ${kind.noun}, so it has no terminal. Start it with \`synapse start ${profile}\`, and ask it with \`synapse send ${name} --wait <message>\`.`,
  );
}
