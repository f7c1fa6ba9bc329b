import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { atMost } from '../measuring.mjs';
import { ROOT, SIZE } from '../stage.mjs';

const AGENTS = 20;
const SETTLE_MS = 15_000;
const IDLE_MS = 20_000;
const TICK_MS = 10;
// The floor: a Node process with a PTY and a headless terminal, and nothing else.
const BARE_HOST = `const screen = new (require('@xterm/headless').Terminal)(${JSON.stringify(SIZE)});
  require('node-pty').spawn('bash', ['--norc']).onData((data) => screen.write(data, () => console.log()));`;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const statOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
const megabytes = (pids) =>
  sum(pids.map((pid) => Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1]))) / 1024;
const cpuMs = (pids) => TICK_MS * sum(pids.flatMap((pid) => statOf(pid).slice(11, 13)));

export async function* measure(stage) {
  if (!existsSync('/proc/self/smaps_rollup')) {
    console.error('Memory and idle CPU are measured on Linux only.');
    return;
  }
  const hub = await stage.synapse(['hub', 'start']);
  const ours = [];
  const bare = [];
  for (let n = 0; n < AGENTS; n++) {
    const { hostPid, pid } = await stage.synapse(['start', 'shell']);
    ours.push(hostPid, statOf(pid)[1]); // The program's parent is the host's keeper shell.
    const host = stage.own(spawn(process.execPath, ['-e', BARE_HOST], { cwd: ROOT, env: stage.env }));
    await once(host.stdout, 'data');
    bare.push(host.pid);
  }
  await delay(SETTLE_MS);
  const before = cpuMs([hub.pid, ...ours]);
  await delay(IDLE_MS);
  const busy = (100 * (cpuMs([hub.pid, ...ours]) - before)) / IDLE_MS;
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
