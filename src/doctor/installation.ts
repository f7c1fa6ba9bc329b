import { readFileSync } from 'node:fs';
import { messageOf } from '../core/errors.js';
import { packageFile } from '../core/home.js';
import { canRun } from '../host/spec.js';
import { absent, examine, type Finding, type Outcome, ok, problem } from './finding.js';
import { isOlder, versionIn } from './versions.js';

const TOOLS = { git: 'worktrees', tmux: 'adopting panes and `up --tmux`' };

export async function checkInstallation(): Promise<Finding[]> {
  const rebuild = (name: string): string =>
    `Run \`npm rebuild ${name}\` in ${packageFile('')} with this Node and with install scripts allowed.`;
  return [
    await examine('synapse', 'Install Synapse again.', checkRuntime),
    await examine('sqlite', 'Install Synapse again.', checkSqlite),
    await examine('terminals', rebuild('node-pty'), checkPty),
    { check: 'zeromq', ...(await checkZeromq()) },
    ...Object.entries(TOOLS).map(([tool, use]) => ({
      check: tool,
      ...(canRun(tool, process.env.PATH, process.cwd())
        ? ok('on PATH')
        : absent('not on PATH', `Install it for ${use}.`)),
    })),
  ];
}

function checkRuntime(): Outcome {
  const { engines } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  const oldest = versionIn(engines.node) ?? '';
  const detail = `${SYNAPSE_VERSION} on Node ${process.versions.node}, ${process.platform} ${process.arch}`;
  if (isOlder(process.versions.node, oldest))
    return problem(detail, `Install Node ${oldest} or later, and then Synapse again.`);
  return ['linux', 'darwin'].includes(process.platform) ? ok(detail) : problem(detail, 'Use Linux, macOS or WSL.');
}

async function checkSqlite(): Promise<Outcome> {
  const { Connection } = await import('../store/sqlite.js');
  const db = new Connection(':memory:', { timeout: 0 });
  const version = db.prepare('SELECT sqlite_version()').pluck().get();
  db.close();
  return ok(String(version));
}

// Loading is not enough: on macOS each start also runs node-pty's spawn-helper.
async function checkPty(): Promise<Outcome> {
  const { Pty } = await import('../terminal/pty.js');
  const launch = { command: '/bin/sh', args: ['-c', 'test -t 0'], cwd: '/', env: {} };
  const ignore = (): void => {};
  const status = await new Promise<number>(
    (exited) => new Pty(launch, { cols: 80, rows: 24 }, { output: ignore, started: ignore, stopped: ignore, exited }),
  );
  if (status !== 0) throw new Error(`A shell on a pseudo-terminal exited with status ${status}.`);
  return ok('a program runs on a pseudo-terminal');
}

async function checkZeromq(): Promise<Outcome> {
  try {
    return ok((await import('zeromq')).version);
  } catch (error) {
    const [cause = ''] = messageOf(error).split('\n');
    return absent(cause, 'For `bridge --zmq`, install Synapse again with its optional dependencies.');
  }
}
