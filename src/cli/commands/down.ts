import type { Command } from 'commander';
import { stopBridge } from '../../bridges/background.js';
import { connectHere } from '../connection.js';
import { type JsonFlag, printErr, show, withJson } from '../output.js';
import { isInItsProject, loadTeam, runningNamesakes, TEAM_FILE } from '../team.js';

export function define(command: Command): void {
  withJson(command)
    .description("stop a team's agents and bridge; their messages and worktrees stay")
    .argument(...TEAM_FILE)
    .action(async (file: string, flags: JsonFlag) => {
      const { members, bridge } = await loadTeam(file);
      const hub = connectHere();
      const { agents } = await hub.call('overview', {});
      const ours = members.flatMap((member) =>
        runningNamesakes(member, agents).filter((agent) => {
          if (isInItsProject(member, agent)) return true;
          printErr(`${agent.name} runs in another project (${agent.cwd}), and is left running.`);
          return false;
        }),
      );
      const stopped = await Promise.all(ours.map(({ id }) => hub.call('stop', { agent: id })));
      if (bridge && (await stopBridge(bridge.dir))) printErr(`Stopped the bridge of ${bridge.dir}.`);
      show(flags, stopped, () =>
        stopped.length > 0
          ? `Stopped ${stopped.map(({ name }) => name).join(', ')}.`
          : 'No agent of the team is running.',
      );
    });
}
