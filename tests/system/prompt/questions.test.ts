import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';
import { Tmux } from '../tmux/server.js';

const ASKS_TWICE = `for f in a b; do seq 60; echo "makes $f"; read -p 'Go on? [y/n] ' w; [ $w = n ] || touch $f; done`;
const START = {
  marked: (world) => world.start('shell', ['--name', 'sh']),
  'known by its look': (world) =>
    world.start(world.file('sh.yaml', "name: sh\ncommand: bash\nargs: [--norc]\nenv: { PS1: 'sh> ' }"), [
      '--name',
      'sh',
    ]),
  async adopted(world) {
    const tmux = new Tmux(world);
    await tmux.add('sh', await tmux.open());
  },
};

test.each(Object.entries(START))(
  'a shell that is %s shows a question whole, and takes an answer to that one only',
  async (_, start) => {
    const world = newWorld();
    await start(world);
    const asked = (other?: string) =>
      world.until(async (hub) => (await hub.agents()).find(({ prompt }) => prompt && prompt.id !== other)?.prompt);
    const { id } = await world.send('sh', ASKS_TWICE);
    await world.task(id, { state: 'input-required' });
    await world.agent('sh', { status: 'waiting' });
    const [{ prompt: first }] = await world.json(['list']);
    expect(first).toMatchObject({
      kind: 'permission',
      text: expect.stringMatching(/^1\n2\n.*\nmakes a\nGo on\? \[y\/n\]$/s),
    });
    await world.json(['approve', 'sh', first.id]);

    const second = await asked(first.id);
    expect(second.text).toMatch(/makes b\nGo on\? \[y\/n\]$/);
    expect(await world.run(['approve', 'sh', first.id])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('NO_PROMPT'),
    });
    await world.json(['deny', 'sh', second.id]);
    await world.task(id, { state: 'completed' });
    expect(['a', 'b'].map((name) => existsSync(join(world.work, name)))).toEqual([true, false]);
  },
);
