// The one fault that needs a hand between the driver and the CLI, so these tests run the driver without a host.
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { Readiness, Report } from '../../src/core/driver.js';
import { DRIVERS } from '../../src/drivers/index.js';
import type { RunContext } from '../../src/drivers/terminal-driver.js';
import { Pty } from '../../src/terminal/pty.js';
import { Terminal } from '../../src/terminal/terminal.js';
import { cliEnvironment } from '../lab/cli.mjs';
import { CLIS, type Cli, openScript } from './script.js';

// The package's files are found from dist/, and this driver runs from src/.
vi.mock('../../src/core/home.js', () => ({
  packageFile: (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url)),
}));

async function startLosingEnters(cli: Cli) {
  const folder = mkdtempSync(join(tmpdir(), 'synapse-enter-'));
  const script = await openScript();
  const cwd = join(folder, 'work');
  const env = cliEnvironment(cli, { home: join(folder, 'home'), workdir: cwd, modelUrl: script.url });
  const { prepare } = await DRIVERS[cli]();
  const run = await prepare({
    profile: { args: [], output_routing: { enabled: true } },
    agent: { id: cli, name: cli },
    launch: { command: cli, args: [], cwd, env },
    runDir: join(folder, 'run'),
    synapseCommand: ['true'],
    resume: null,
  } as unknown as RunContext);

  const size = { cols: 100, rows: 32 };
  const ignore = (): void => {};
  const output = (bytes: Buffer): void => terminal.show(bytes);
  const pty = new Pty(run.launch, size, { output, started: ignore, stopped: ignore, exited: ignore });
  let toLose = 0;
  const write = (data: string | Uint8Array): void => (data === '\r' && toLose-- > 0 ? undefined : pty.write(data));
  const terminal = new Terminal({ path: pty.path, write }, size);

  let readiness: Readiness | undefined;
  const changes = new EventEmitter();
  const reports: Report[] = [];
  const until = async (condition: () => boolean): Promise<void> => {
    while (!condition()) await once(changes, 'readiness');
  };
  const driver = run.attach(terminal, {
    readiness(now) {
      readiness = now;
      changes.emit('readiness');
    },
    report: (report) => reports.push(report),
  });
  onTestFinished(async () => {
    await pty.end();
    driver.close('The test is over.');
    script.close();
    rmSync(folder, { recursive: true, force: true });
  });

  async function deliver(content: string, entersLost: number): Promise<Report | undefined> {
    const outcome = () => reports.find(({ kind, taskId }) => taskId === content && /ended|returned/.test(kind));
    await until(() => readiness?.status === 'idle' && readiness.hold === null);
    toLose = entersLost;
    const plain = { threadId: '', kind: 'message', type: null, format: 'text', submit: true, context: null } as const;
    driver.deliver({ taskId: content, from: 'human', content, updates: [], ...plain });
    await until(() => outcome() !== undefined);
    return outcome();
  }
  return { deliver, bodies: () => script.prompts('').map(({ prompt }) => prompt.split('\n').slice(1).join().trim()) };
}

test.each(CLIS)(
  '%s: a dropped Enter is pressed again, and a message that stays in the box is returned',
  async (cli) => {
    const { deliver, bodies } = await startLosingEnters(cli);
    expect(await deliver('one', 1)).toMatchObject({ outcome: 'answered' });
    expect(await deliver('stuck', Infinity)).toMatchObject({ kind: 'returned', failure: expect.any(String) });
    expect(await deliver('two', 0)).toMatchObject({ outcome: 'answered' });
    expect(bodies()).toEqual(['one', 'two']);
  },
);
