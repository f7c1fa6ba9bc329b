import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { CLIS } from './script.js';
import { KEYS, openTeam } from './team.js';
import { forgetTrust, turnHooksOff } from './user-setup.js';

test.each(CLIS)(
  '%s: a message waits out the trust dialog, and with hooks off is answered from the screen',
  async (cli) => {
    const team = await openTeam();
    onTestFinished(() => team.close());
    team.showOnFailure();
    const seat = await team.seat(cli, {
      arrange(home, workdir) {
        forgetTrust(cli, home, workdir);
        turnHooksOff(cli, home);
      },
    });
    await seat.until(({ status }) => status === 'waiting');
    const cue = team.script.cue({ text: 'one\n\ntwo' });
    const task = await seat.send(cue, 'critical');
    await seat.until(({ status, queued }) => status === 'waiting' && queued === 1);
    await seat.see(/Trust this folder\?|Do you trust/);

    if (cli === 'claude') {
      // Keys in this dialog's first moments put it back on "No, exit", and nothing shows when those are over.
      await delay(1000);
      await seat.pressUntil(KEYS.down, seat.see(/❯ Yes, I trust/));
    }
    await seat.pressUntil(KEYS.enter, seat.answered());
    expect(await team.finished(task)).toMatchObject({
      state: 'completed',
      reply: 'one\n\ntwo',
      attempts: 1,
      warnings: [{ code: 'SIGNAL_MISSING' }],
    });
    expect(team.script.prompts(cue)).toHaveLength(1);
  },
);
