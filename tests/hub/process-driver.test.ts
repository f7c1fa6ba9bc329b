import { expect, onTestFinished, test } from 'vitest';
import { CATALOG } from '../../src/drivers/catalog.js';
import type { StartProcess } from '../../src/drivers/process-driver.js';
import { openHost } from '../../src/host/open-host.js';
import { taskError } from '../../src/model/task.js';
import { defaultProfile } from '../../src/settings/profile-inheritance.js';
import { newWorld } from '../support/hub-world.js';

/** Is ready before `start` resolves, answers with the conversation that it resumed, and crashes when told to. */
const start: StartProcess = async ({ resume }, { readiness, report }) => {
  let exit;
  const exited = new Promise((resolve) => {
    exit = (status) => resolve({ status, how: `exited with status ${status}` });
  });
  let open;
  readiness({ status: 'idle', hold: null });
  const driver = {
    deliver({ taskId, content }) {
      report({ kind: 'started', taskId });
      if (content !== 'crash') return report({ kind: 'ended', taskId, outcome: 'succeeded', reply: resume ?? 'fresh' });
      open = taskId;
      exit(3);
    },
    interrupt() {},
    conversation: () => 'the first',
    close(cause) {
      const error = taskError('AGENT_EXITED', cause);
      if (open) report({ kind: 'ended', taskId: open, outcome: 'failed', reply: '', error });
    },
  };
  return { driver, exited, end: async () => exit(0) };
};

test('a kind with a process and no terminal needs only its entry, and resumes after a crash', async () => {
  CATALOG.piped = { runs: 'process', noun: 'a piped agent', usesModel: true, load: async () => ({ start }) };
  onTestFinished(() => void delete CATALOG.piped);
  const world = newWorld();
  await world.hub();
  const host = await openHost({
    home: world.home,
    profile: { ...defaultProfile('piped'), driver: 'piped', restart: true },
    profileRef: 'piped',
    args: [],
    cwd: world.work,
    name: null,
    unit: null,
    groups: [],
    accept: null,
    port: null,
    resume: null,
  });
  const ended = host.run(await host.join());
  await host.ready;

  expect(await world.ask('piped', 'hi')).toMatchObject({ reply: 'fresh' });
  expect((await world.ask('piped', 'crash')).error).toMatchObject({
    code: 'AGENT_EXITED',
    message: 'piped exited with status 3.',
  });
  expect(await world.ask('piped', 'hi')).toMatchObject({ reply: 'the first' });
  host.stop();
  expect(await ended).toBe(0);
  await world.agent('piped', { status: 'stopped' });
});
