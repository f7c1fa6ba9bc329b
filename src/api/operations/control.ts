import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import type { Agent } from '../../model/agent.js';
import { SynapseError } from '../../model/errors.js';
import type { Surroundings } from '../../protocol/dashboard.js';
import { CONTROL } from '../../protocol/operations/control.js';
import { profileNames } from '../../settings/profiles.js';
import { packageFile, synapseCommand } from '../../system/home.js';
import { linkOf } from '../agent-link.js';
import { type HttpCall, implement } from '../define.js';

const HUB_UMASK = 0o077;
const COMMAND_FAILURE = /^synapse: ([A-Z_]+): (.*)/ms;

export const controlOperations = implement(CONTROL, {
  startOptions: async (call) => ({
    profiles: profileNames({ shippedDir: packageFile('profiles'), userDir: call.hub.home.file('profiles') }),
    cwd: surroundingsOf(call).cwd,
    environment: call.authenticator.signIns.lentTo(call.request) ? 'lent' : 'hub',
  }),

  startAgent(call, { profile, args = [], worktree, cwd, ...named }) {
    const flags = Object.entries({ ...named, cwd: cwd?.replace(/^~(?=\/|$)/, homedir) }).flatMap(([flag, value]) =>
      value === undefined ? [] : `--${flag}=${value}`,
    );
    if (worktree) flags.push('--worktree');
    return runSynapse(call, ['start', '--json', ...flags, '--', profile, ...args]);
  },

  startAgain: (call, { agent }) =>
    runSynapse(call, ['restart', '--json', '--', call.hub.registry.find(agent, call.sender).id]),

  interrupt({ hub, sender }, { agent: word }) {
    const agent = hub.registry.find(word, sender);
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

  async controls({ hub, sender }, { agent }) {
    const { traits, record } = hub.registry.find(agent, sender);
    const terminal = traits.socket ? 'live' : record.relaunch?.pane ? 'screen' : null;
    return { terminal, restart: record.relaunch !== null };
  },
});

function surroundingsOf({ authenticator, request }: HttpCall): Surroundings {
  const hubs = { cwd: homedir(), env: process.env as Record<string, string>, umask: HUB_UMASK };
  return authenticator.signIns.lentTo(request) ?? hubs;
}

/** The command itself does the work, so an agent starts exactly as it would from the person's shell. */
function runSynapse(call: HttpCall, args: string[]): Promise<Agent> {
  const { cwd, env, umask } = surroundingsOf(call);
  // The folder may have gone since it was lent. Relative paths then fail by themselves, and absolute ones still work.
  const script = 'umask "$1"; cd "$2" 2>/dev/null; shift 2; exec "$@"';
  const words = ['-c', script, 'sh', umask.toString(8), cwd, ...synapseCommand(), ...args];
  const options = { cwd: '/', env: { ...env, SYNAPSE_HOME: call.hub.home.dir } };
  return new Promise((resolve, reject) => {
    execFile('/bin/sh', words, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const [, code = 'START_FAILED', message = stderr || error.message] = COMMAND_FAILURE.exec(stderr) ?? [];
      reject(new SynapseError(code, message.trim()));
    });
  }).then((printed) => JSON.parse(String(printed)));
}
