import type { Command } from 'commander';
import { SynapseError } from '../../core/errors.js';
import { connectHere } from '../connection.js';
import { type JsonFlag, show, withJson } from '../output.js';

export function define(command: Command): void {
  withJson(command)
    .description('end an agent and all that it started; its messages wait for its return')
    .argument('[agent]')
    .option('--all', 'stop every agent')
    .action(async (agent: string | undefined, flags: JsonFlag & { all?: boolean }) => {
      if ((agent === undefined) === !flags.all)
        throw new SynapseError('INVALID_INPUT', 'Name one agent, or give --all.');
      const hub = connectHere();
      if (agent !== undefined) return show(flags, await hub.call('stop', { agent }), ({ name }) => `Stopped ${name}.`);
      const running = (await hub.call('overview', {})).agents.filter(
        ({ node, status, pid }) => !node && (status !== 'stopped' || pid),
      );
      const stopped = await Promise.all(running.map(({ id }) => hub.call('stop', { agent: id })));
      show(flags, stopped, () =>
        stopped.length > 0 ? `Stopped ${stopped.map(({ name }) => name).join(', ')}.` : 'No agent is running.',
      );
    });
}
