import { readFileSync } from 'node:fs';
import { canRun } from '../host/spec.js';
import { messageOf } from '../model/errors.js';
import { packageFile } from '../system/home.js';
import { absent, type Diagnosis, examine, type Finding, ok, problem } from './finding.js';
import { isOlder, versionIn } from './versions.js';

const TOOLS = { git: 'worktrees', tmux: 'adopting panes and `up --tmux`' };
const BINARY_ADVICE = 'Install Synapse again. It has binaries for macOS and for Linux with glibc, on x64 and arm64.';
const PATIENCE_MS = 20_000;

export async function checkInstallation(): Promise<Finding[]> {
  return [
    await examine('synapse', 'Install Synapse again.', checkRuntime),
    await examine('sqlite', BINARY_ADVICE, checkSqlite),
    await examine('terminals', BINARY_ADVICE, checkPty),
    { check: 'zeromq', ...(await checkZeromq()) },
    ...Object.entries(TOOLS).map(([tool, use]) => ({
      check: tool,
      ...(canRun(tool, process.env.PATH, process.cwd())
        ? ok('on PATH')
        : absent('not on PATH', `Install it for ${use}.`)),
    })),
  ];
}

function checkRuntime(): Diagnosis {
  const { engines } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  const oldest = versionIn(engines.node) ?? '';
  const detail = `${SYNAPSE_VERSION} on Node ${process.versions.node}, ${process.platform} ${process.arch}`;
  if (isOlder(process.versions.node, oldest))
    return problem(detail, `Install Node ${oldest} or later, and then Synapse again.`);
  return ['linux', 'darwin'].includes(process.platform) ? ok(detail) : problem(detail, 'Use Linux, macOS or WSL.');
}

// Loading is not enough: a message may hold a NUL, at which some bindings cut it.
async function checkSqlite(): Promise<Diagnosis> {
  const { SqliteFile } = await import('../store/sqlite.js');
  const db = new SqliteFile(':memory:', { timeout: 0 });
  try {
    const text = 'before\0after';
    db.exec('CREATE TABLE trial (text TEXT) STRICT');
    db.prepare('INSERT INTO trial VALUES (?)').run(text);
    const found = db.prepare('SELECT text FROM trial').pluck().get();
    if (found !== text) throw new Error('SQLite did not give back the text that it was given.');
    return ok(String(db.prepare('SELECT sqlite_version()').pluck().get()));
  } finally {
    db.close();
  }
}

// Does what a coding CLI does. Only a program in the foreground may change the terminal's mode.
async function checkPty(): Promise<Diagnosis> {
  const { Pty } = await import('../terminal/pty.js');
  const trial = '/bin/stty raw && /bin/stty -raw && kill -s TSTP 0 && /bin/stty raw';
  const launch = { command: '/bin/sh', args: ['-c', trial], cwd: '/', env: {} };
  let stops = 0;
  let printed = '';
  const end = await new Promise<number | 'hung'>((settle) => {
    const pty = new Pty(
      launch,
      { cols: 80, rows: 24 },
      {
        output: (bytes) => (printed += bytes),
        started: () => {},
        stopped: () => (++stops === 1 ? pty.resume() : giveUp()),
        exited: settle,
      },
    );
    const giveUp = (): void => {
      settle('hung');
      void pty.end();
    };
    setTimeout(giveUp, PATIENCE_MS).unref();
  });
  if (end === 0 && stops === 1) return ok('a program takes raw mode, suspends and resumes on a pseudo-terminal');
  const how = end === 'hung' ? 'did not come to its end' : `exited with status ${end}`;
  return problem(
    `A program that takes raw mode and suspends itself once was stopped ${stops} times, and ${how}. ${printed}`.trim(),
    'Synapse needs /bin/stty, /usr/bin/env, and dash or bash as /bin/sh. If they are there, install Synapse again.',
  );
}

async function checkZeromq(): Promise<Diagnosis> {
  try {
    return ok((await import('zeromq')).version);
  } catch (error) {
    const [cause = ''] = messageOf(error).split('\n');
    return absent(cause, 'For `bridge --zmq`, install Synapse again with its optional dependencies.');
  }
}
