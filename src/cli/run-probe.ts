import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Finding, ok, problem } from '../doctor/finding.js';
import { Probe } from '../doctor/probe.js';
import type { HostSpec } from '../host/spec.js';
import { messageOf, SynapseError } from '../model/errors.js';
import { synapseCommand } from '../system/home.js';
import { hostSpec } from './agent-flags.js';
import { startInBackground } from './background.js';
import { connectHere } from './connection.js';

/** Probes a profile in this folder, under a hub of its own, so that the person's agents and history see nothing. */
export async function runProbe(profile: string, args: string[], timeoutMs: number): Promise<Finding[]> {
  const spec = await hostSpec(profile, args, {});
  const home = mkdtempSync(join(tmpdir(), 'synapse-probe-'));
  const interruption = new Promise<never>((_, reject) => {
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.on(name, () => reject(new SynapseError('CANCELED', 'The probe was interrupted.')));
  });
  Object.assign(process.env, { SYNAPSE_HOME: home, SYNAPSE_PORT: '0', SYNAPSE_AUTH: 'true' });

  let over = false;
  const probing = probe({ ...spec, home, profile: { ...spec.profile, restart: false } }, timeoutMs).finally(() => {
    over = true;
  });
  try {
    return await Promise.race([probing, interruption]);
  } finally {
    // After an interruption, the agent may be yet to join the hub.
    do await synapse('stop', '--all');
    while (!over);
    await synapse('hub', 'stop');
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function probe(spec: HostSpec, timeoutMs: number): Promise<Finding[]> {
  const hub = connectHere();
  await hub.hello();
  const agent = await startInBackground(spec).catch(messageOf);
  if (typeof agent === 'string')
    return [{ check: 'start', ...problem(agent, 'See that it starts in this folder without Synapse.') }];
  const findings = [{ check: 'start', ...ok(`${agent.name} runs in ${agent.cwd}`) }];
  for await (const finding of new Probe(hub, agent.id, spec.profile, timeoutMs).run()) findings.push(finding);
  await hub.close();
  return findings;
}

function synapse(...args: string[]): Promise<unknown> {
  const [node = '', ...command] = synapseCommand();
  return promisify(execFile)(node, [...command, ...args]);
}
