import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import * as z from 'zod';
import type { AgentEntry } from '../../hub/state/agent-entry.js';
import type { Agent } from '../../model/agent.js';
import { SynapseError } from '../../model/errors.js';
import type { AgentControls, StartOptions, Surroundings } from '../../protocol/dashboard.js';
import { profileNames } from '../../settings/profiles.js';
import { packageFile, synapseCommand } from '../../system/home.js';
import { linkOf } from '../agent-link.js';
import { type Call, requireOwner } from '../define.js';
import type { Route, RouteInput } from '../http/routes.js';
import { name } from '../run-schemas.js';
import { agent, check, optional } from '../schemas.js';

const HUB_UMASK = 0o077;
const COMMAND_FAILURE = /^synapse: ([A-Z_]+): (.*)/ms;

const argument = z.string().refine((text) => !text.includes('\0'), 'holds a NUL');
const newAgent = z.object({
  profile: argument.min(1),
  name: optional(name),
  unit: optional(name),
  cwd: optional(argument.min(1)).describe('It may start with ~/'),
  worktree: optional(z.boolean()),
  args: optional(z.array(argument)),
});

export const ROUTES: Route[] = [
  {
    method: 'get',
    path: '/api/profiles',
    summary: 'List the profiles, and say what a new agent would start with',
    response: z.object({ profiles: z.array(z.string()), cwd: z.string(), environment: z.enum(['lent', 'hub']) }),
    async run(call, input): Promise<StartOptions> {
      const { cwd } = surroundingsOf(call, input);
      return {
        profiles: profileNames({ shippedDir: packageFile('profiles'), userDir: call.hub.home.file('profiles') }),
        cwd,
        environment: call.authenticator.signIns.lentTo(input.request) ? 'lent' : 'hub',
      };
    },
  },
  {
    method: 'post',
    path: '/api/agents',
    summary: 'Start an agent in the background, and answer once it is ready or needs a person',
    body: newAgent,
    response: agent,
    run(call, input) {
      const surroundings = surroundingsOf(call, input);
      const { profile, args = [], worktree, cwd, ...named } = check(newAgent, input.body);
      const flags = Object.entries({ ...named, cwd: cwd?.replace(/^~(?=\/|$)/, homedir) }).flatMap(([flag, value]) =>
        value === undefined ? [] : `--${flag}=${value}`,
      );
      if (worktree) flags.push('--worktree');
      return runSynapse(call, surroundings, ['start', '--json', ...flags, '--', profile, ...args]);
    },
  },
  {
    method: 'post',
    path: '/api/agents/:agent/restart',
    summary: 'Start an agent again, running or not',
    response: agent,
    run: (call, input) =>
      runSynapse(call, surroundingsOf(call, input), ['restart', '--json', '--', agentOf(call, input).id]),
  },
  {
    method: 'post',
    path: '/api/agents/:agent/interrupt',
    summary: 'End the turn under way, whoever started it, and cancel its task',
    response: agent,
    run(call, input) {
      const { hub, sender } = call;
      requireOwner(sender, 'interrupt an agent');
      const agent = agentOf(call, input);
      return hub.store.write(() => {
        linkOf(agent);
        if (agent.open.size === 0) hub.cancellations.interrupt(agent, null);
        for (const id of [...agent.open.keys()]) {
          const task = hub.store.tasks.byId(id);
          if (task && task.state !== 'canceled') hub.cancellations.cancel(sender, task);
          else hub.cancellations.interrupt(agent, id);
        }
        return agent.view();
      });
    },
  },
  {
    method: 'get',
    path: '/api/agents/:agent/controls',
    summary: 'Say whether an agent has a terminal, and can be started again',
    response: z.object({ terminal: z.enum(['live', 'screen']).nullable(), restart: z.boolean() }),
    async run(call, input): Promise<AgentControls> {
      requireOwner(call.sender, 'control an agent');
      const { traits, record } = agentOf(call, input);
      const terminal = traits.socket ? 'live' : record.relaunch?.pane ? 'screen' : null;
      return { terminal, restart: record.relaunch !== null };
    },
  },
];

function agentOf({ hub, sender }: Call, { path }: RouteInput): AgentEntry {
  return hub.registry.find(path.agent ?? '', sender);
}

function surroundingsOf({ authenticator, sender }: Call, { request }: RouteInput): Surroundings {
  requireOwner(sender, 'start an agent');
  const hubs = { cwd: homedir(), env: process.env as Record<string, string>, umask: HUB_UMASK };
  return authenticator.signIns.lentTo(request) ?? hubs;
}

/** The command itself does the work, so an agent starts exactly as it would from the person's shell. */
function runSynapse({ hub }: Call, { cwd, env, umask }: Surroundings, args: string[]): Promise<Agent> {
  // The folder may have gone since it was lent. Relative paths then fail by themselves, and absolute ones still work.
  const script = 'umask "$1"; cd "$2" 2>/dev/null; shift 2; exec "$@"';
  const words = ['-c', script, 'sh', umask.toString(8), cwd, ...synapseCommand(), ...args];
  return new Promise((resolve, reject) => {
    execFile('/bin/sh', words, { cwd: '/', env: { ...env, SYNAPSE_HOME: hub.home.dir } }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const [, code = 'START_FAILED', message = stderr || error.message] = COMMAND_FAILURE.exec(stderr) ?? [];
      reject(new SynapseError(code, message.trim()));
    });
  }).then((printed) => JSON.parse(String(printed)));
}
