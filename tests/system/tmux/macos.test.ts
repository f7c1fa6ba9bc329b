// Adoption as it goes where there is no /proc, with this machine's own ps.
import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { programIn } from '../../../src/drivers/tmux/programs.js';
import { newWorld } from '../../support/world.js';
import { Tmux } from './server.js';

vi.mock('node:child_process', { spy: true });

test("one run of ps finds a pane's program", async () => {
  const tmux = new Tmux(newWorld());
  const pane = await tmux.open();
  await tmux.enter(pane, `sh -c 'echo run$((1 + 1)); exec cat'`);
  await tmux.shows(pane, 'run2');
  const shell = Number(tmux.run('display', '-p', '-t', pane, '#{pane_pid}'));

  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => platform.mockRestore());
  expect(programIn(shell, true)?.args).toEqual(['bash', '--norc', '--noprofile']);
  expect(vi.mocked(spawnSync).mock.calls.filter(([command]) => command === '/bin/ps')).toHaveLength(1);
});
