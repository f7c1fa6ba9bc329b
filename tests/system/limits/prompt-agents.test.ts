import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';

const LINE = 'あ0123456 $x `y` !z'.repeat(45_000);
const DIGEST = createHash('sha256').update(LINE).digest('hex');
const [ENTER, LEAVE] = ['printf "\\033[?1049h"', 'printf "\\033[?1049l"'];

const codes = ({ warnings }) => warnings.map(({ code }) => code);

test.each([
  ['shell', `python3 -c 'import hashlib; print(hashlib.sha256(open(0, "rb").read()[:-1]).hexdigest())' <<< '${LINE}'`],
  ['node', `console.log(require('crypto').createHash('sha256').update('${LINE}').digest('hex'))`],
  ['python', `import hashlib; print(hashlib.sha256('${LINE}'.encode()).hexdigest())`],
])('%s takes a line of 900 KB unharmed, and keeps no copy', async (name, message) => {
  const world = newWorld();
  await world.start(name);
  expect(await world.ask(name, message)).toMatchObject({ state: 'completed', reply: DIGEST, warnings: [] });
  const runs = join(world.home, 'run');
  expect(readdirSync(runs).filter((run) => existsSync(join(runs, run, 'message')))).toEqual([]);
});

test('a long message runs in the shell itself, and fails by its own status', async () => {
  const world = newWorld();
  await world.start('shell');
  const { error } = await world.ask('shell', `kept='${LINE}'\n(exit 7)`);
  expect(error.data.exit_code).toBe(7);
  expect((await world.ask('shell', 'printf %s "$kept" | wc -c | tr -d " "')).reply).toBe('900000');
});

describe('the alternate screen', () => {
  test('is named in a warning, and what the normal screen showed is kept', async () => {
    const world = newWorld();
    await world.start('shell');
    const through = await world.ask('shell', `echo before; ${ENTER}; echo hidden; ${LEAVE}; echo after`);
    expect([through.reply, codes(through)]).toEqual(['before\nafter', ['REPLY_CUT']]);
    expect(through.warnings[0].message).toContain('alternate screen');
    expect(await world.ask('shell', 'echo plain')).toMatchObject({ reply: 'plain', warnings: [] });
  });

  test('that a command leaves on is left before the next', async () => {
    const world = newWorld();
    await world.start('shell');
    const task = await world.ask('shell', `echo before; ${ENTER}; echo inside`);
    expect([task.reply, codes(task)]).toEqual(['before\ninside', ['REPLY_CUT']]);
    expect(await world.ask('shell', 'echo second')).toMatchObject({ reply: 'second', warnings: [] });
  });

  test('is named too when the prompt is known by its look', async () => {
    const world = newWorld();
    await world.start(world.file('plain.yaml', "name: plain\ncommand: sh\nenv: { PS1: 'sh> ' }\nidle_regex: '^sh> $'"));
    const task = await world.ask('plain', `${ENTER}; echo inside`);
    expect([task.reply, codes(task)]).toEqual(['inside', ['REPLY_CUT']]);
  });
});
