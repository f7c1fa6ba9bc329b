// `npm start`: two real terminal programs talk through Synapse, in a home of their own that is removed afterwards.
// `npm start -- claude codex` opens the first named profile in this terminal, with the others behind it.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect } from '../../dist/index.js';

const SYNAPSE = fileURLToPath(new URL('../../dist/synapse.cjs', import.meta.url));
const home = mkdtempSync(join(tmpdir(), 'synapse-demo-'));
mkdirSync(join(home, 'bin'));
symlinkSync(SYNAPSE, join(home, 'bin/synapse'));
const env = { ...process.env, SYNAPSE_HOME: home, PATH: join(home, 'bin') + delimiter + process.env.PATH };
const interactive = process.stdin.isTTY && process.stdout.isTTY;

function run(command, args, variables = {}) {
  return spawnSync(command, args, { env: { ...env, ...variables }, cwd: process.env.INIT_CWD, stdio: 'inherit' })
    .status;
}

function synapse(args, variables) {
  const status = run(process.execPath, [SYNAPSE, ...args], variables);
  if (status !== 0) process.exit(status ?? 1);
}

async function exchange() {
  synapse(['start', 'shell', '--accept', 'node'], { SYNAPSE_OUTPUT_ROUTING: 'true' });
  synapse(['start', 'node', '--accept', 'shell']);
  const hub = await connect({ home });
  const events = hub.events();
  await hub.route({
    target: 'shell',
    message: `echo 'タスク完了。@node --response console.log("echo 答えは", 6 * 7)'`,
  });
  for await (const { type, task } of events) {
    if (type === 'task.delivered') console.log(`\n${task.from} → ${task.to}: ${task.content}`);
    if (type !== 'task.finished') continue;
    console.log(
      task.from === 'human' ? `\nYour job has ended with: ${task.reply}` : `${task.to} answers: ${task.reply}`,
    );
    if (task.error) throw new Error(`${task.error.code}: ${task.error.message}`);
    if (task.from === 'human') break;
  }
  await hub.close();
  if (!interactive) return;
  console.log(
    "\nBoth still run. In this shell, try `synapse list`, `synapse send node '2 ** 10' --wait` or `synapse attach node`.",
  );
  console.log('`exit` ends the demo.');
  run(process.env.SHELL ?? 'sh', []);
}

function team([first, ...others]) {
  for (const profile of interactive ? others : [first, ...others]) synapse(['start', profile]);
  if (!interactive) return synapse(['list']);
  console.log(`To watch from another terminal: SYNAPSE_HOME=${home} ${SYNAPSE} watch`);
  synapse([first]);
}

process.on('exit', () => {
  for (const args of [
    ['stop', '--all'],
    ['hub', 'stop'],
  ])
    spawnSync(process.execPath, [SYNAPSE, ...args], { env });
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));

const profiles = process.argv.slice(2);
await (profiles.length > 0 ? team(profiles) : exchange());
