import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { atMost } from '../measuring.mjs';
import { CAN_INSPECT, cpuMs, parentOf, sharedOutMegabytes, sum } from '../processes.mjs';
import { ROOT, SIZE } from '../stage.mjs';

const AGENTS = 20;
const SETTLE_MS = 15_000;
const IDLE_MS = 20_000;
// The floor: a Node process with a PTY and a headless terminal, and nothing else.
const BARE_HOST = `const screen = new (require('@xterm/headless').Terminal)(${JSON.stringify(SIZE)});
  require('node-pty').spawn('bash', ['--norc']).onData((data) => screen.write(data, () => console.log()));`;

const megabytes = (pids) => sum(pids.map(sharedOutMegabytes));

export async function* measure(stage) {
  if (!CAN_INSPECT) {
    console.error('Memory and idle CPU are measured on Linux only.');
    return;
  }
  const hub = await stage.synapse(['hub', 'start']);
  const ours = [];
  const bare = [];
  for (let n = 0; n < AGENTS; n++) {
    const { hostPid, pid } = await stage.synapse(['start', 'shell']);
    ours.push(hostPid, parentOf(pid)); // The program's parent is the host's session leader.
    const host = stage.own(spawn(process.execPath, ['-e', BARE_HOST], { cwd: ROOT, env: stage.env }));
    await once(host.stdout, 'data');
    bare.push(host.pid);
  }
  await delay(SETTLE_MS);
  const cpuUsed = () => sum([hub.pid, ...ours].map(cpuMs));
  const before = cpuUsed();
  await delay(IDLE_MS);
  const busy = (100 * (cpuUsed() - before)) / IDLE_MS;
  yield {
    work: `memory per terminal agent (PSS, ${AGENTS} agents)`,
    unit: 'MB',
    target: atMost(1.5),
    synapse: megabytes(ours) / AGENTS,
    floor: megabytes(bare) / AGENTS,
  };
  yield {
    work: `idle CPU, hub and ${AGENTS} agents`,
    unit: '%',
    target: { text: '< 1 %', holds: (share) => share < 1 },
    synapse: busy,
  };
}
