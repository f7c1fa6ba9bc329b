// Records the screens of a pinned CLI for the tests beside this folder: node record.mjs claude|codex
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { spawn } from 'node-pty';
import { cliEnvironment } from '../../../lab/cli.mjs';
import { startModel } from '../../../lab/model.mjs';

const SIZE = { cols: 72, rows: 24 };
// A frame comes in pieces, and a box ignores keys just after it is drawn.
const FRAME_MS = 1000;
const DEADLINE_MS = 30_000;
const cli = process.argv[2];

let step;
const model = await startModel(() => step);
/** Keeps the model silent until the function that this returns gives it its step. */
function holdModel() {
  let release;
  step = new Promise((resolve) => (release = resolve));
  return release;
}

const home = mkdtempSync(join(tmpdir(), 'screens-'));
const cwd = join(home, 'work');
const pty = spawn(cli, [], { ...SIZE, cwd, env: cliEnvironment(cli, { home, workdir: cwd, modelUrl: model.url }) });
const exited = new Promise((resolve) => pty.onExit(resolve));
const terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true, logLevel: 'off' });
let cursorShown = true;
terminal.onData((answer) => pty.write(answer));
pty.onData((data) => {
  const last = [...data.matchAll(/\x1b\[\?25([hl])/g)].at(-1);
  if (last) cursorShown = last[1] === 'h';
  terminal.write(data);
});

const lineAt = (y) => terminal.buffer.active.getLine(terminal.buffer.active.baseY + y);
const text = () => Array.from({ length: SIZE.rows }, (_, y) => lineAt(y).translateToString().trimEnd()).join('\n');
const screens = [];

async function see(pattern) {
  const deadline = Date.now() + DEADLINE_MS;
  while (!pattern.test(text())) {
    if (Date.now() > deadline) throw new Error(`${cli} never showed ${pattern}:\n${text()}`);
    await delay(50);
  }
  await delay(FRAME_MS);
}

async function record(name, pattern) {
  await see(pattern);
  const { cursorX: x, cursorY: y } = terminal.buffer.active;
  const dim = lineAt(y)
    .getCell(x + 1)
    ?.isDim();
  const marks = [name, `${x},${y}`, ...(cursorShown ? [] : ['hidden']), ...(dim ? ['dim'] : [])];
  screens.push(`=== ${marks.join(' ')}\n${text().replaceAll(home, '~').trimEnd()}\n`);
}

function paste(task, content) {
  pty.write(`\x1b[200~[SYNAPSE A2A] message from human (task ${task}):\n${content} \x1b[201~`);
}

try {
  await see(/for shortcuts/);
  await delay(3 * FRAME_MS);
  await record('empty', /for shortcuts/);
  pty.write('my draft');
  await record('draft', /my draft/);
  pty.write('\x15');
  await see(/for shortcuts/);

  const answer = holdModel();
  paste('t1', 'Say pong.');
  await record('pasted', /Say pong/);
  pty.write('\r');
  await record('working', /to interrupt/);
  answer({ text: 'pong' });
  await record('answered', /^(?!.*to interrupt).*[●•] pong/s);

  const act = holdModel();
  paste('t1', 'Say pong.');
  await delay(2 * FRAME_MS);
  pty.write('\r');
  await see(/to interrupt/);
  paste('n1', 'Be brief.');
  await record('note-pasted', /Be brief/);
  pty.write('\r');
  await record('note-queued', /Be brief/);
  act({ shell: 'rm -rf out; touch out' });
  await record('permission', /1\. Yes/);
  writeFileSync(new URL(`${cli}.txt`, import.meta.url), screens.join(''));
} finally {
  process.kill(-pty.pid, 'SIGKILL');
  await exited;
  model.close();
  rmSync(home, { recursive: true, force: true });
}
