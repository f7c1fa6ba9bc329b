import type { Command } from 'commander';
import { HUB_SILENT, HUB_UNREACHABLE } from '../../client/endpoint.js';
import { callRoll } from '../../host/roll-call.js';
import { type Agent, nameKey } from '../../model/agent.js';
import { hasCode, messageOf, SynapseError } from '../../model/errors.js';
import { ownCredential } from '../../system/credentials/credential.js';
import { Home } from '../../system/home.js';
import { projectOf } from '../../system/project.js';
import { connectHere } from '../connection.js';
import { type JsonFlag, printErr, show, withJson } from '../output.js';

/** The hub cannot run, or has lost its line to the agent. */
const HUB_FAULTS = [
  'STORE_UNAVAILABLE',
  'STORE_TOO_NEW',
  'INVALID_SETTING',
  'START_FAILED',
  'AGENT_UNREACHABLE',
  HUB_SILENT,
  HUB_UNREACHABLE,
];

export function define(command: Command): void {
  withJson(command)
    .description('end an agent and all that it started; its messages wait for its return')
    .argument('[agent]')
    .option('--all', 'stop every agent')
    .action(async (word: string | undefined, flags: JsonFlag & { all?: boolean }) => {
      if ((word === undefined) === !flags.all)
        throw new SynapseError('INVALID_INPUT', 'Name one agent, or give --all.');
      const stopped = await stopThroughHub(word).catch((error) => stopWithoutHub(word, error));
      show(flags, word === undefined ? stopped : stopped[0], () =>
        stopped.length > 0 ? `Stopped ${stopped.map(({ name }) => name).join(', ')}.` : 'No agent is running.',
      );
    });
}

async function stopThroughHub(word: string | undefined): Promise<Agent[]> {
  const hub = connectHere();
  if (word !== undefined) return [await hub.call('stop', { agent: word })];
  const running = (await hub.call('overview', {})).agents.filter(
    ({ node, status, pid }) => !node && (status !== 'stopped' || pid),
  );
  return Promise.all(running.map(({ id }) => hub.call('stop', { agent: id })));
}

async function stopWithoutHub(word: string | undefined, fault: unknown): Promise<Agent[]> {
  const home = new Home();
  if (!hasCode(fault, ...HUB_FAULTS) || ownCredential(home)) throw fault;
  const { present, silent } = await callRoll(home);
  const project = projectOf(process.cwd());
  // Only the hub knows of stopped agents, so it alone can tell whether a name means one of another project.
  const meant = present.filter(
    ({ agent }) =>
      word === undefined ||
      nameKey(agent.id) === nameKey(word) ||
      (agent.project === project && nameKey(agent.name) === nameKey(word)),
  );
  await Promise.all(meant.map((host) => host.stop()));
  if (meant.length === 0 || (word === undefined && silent > 0)) throw fault;
  printErr(messageOf(fault));
  return meant.map(({ agent }) => ({ ...agent, status: 'stopped', waitingFor: null, pid: null, hostPid: null }));
}
