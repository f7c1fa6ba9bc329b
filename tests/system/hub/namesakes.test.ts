// Two projects that each have an agent of one name.
import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { newWorld } from '../../support/world.js';

async function twoShells() {
  const world = newWorld();
  const start = (project: string) => {
    const cwd = dirname(world.file(`${project}/README`, ''));
    execFileSync('git', ['init', '-q'], { cwd, env: world.env });
    return world.start('shell', [], { cwd });
  };
  const [one, two] = [await start('one'), await start('two')];
  return { world, one, two, first: await world.ask(one.id, 'true') };
}

test("the person's word in a thread goes to that thread's own agent, running or not", async () => {
  const { world, one, two, first } = await twoShells();
  expect(first).toMatchObject({ to: 'shell', agentId: one.id, senderId: null });
  const into = ['send', 'shell', 'pwd', '--thread', first.threadId];
  for (const cwd of [world.work, two.cwd])
    expect((await world.run([...into, '--wait'], { cwd })).stdout).toBe(`${one.cwd}\n`);

  await world.json(['stop', one.id]);
  const { stdout, stderr } = await world.run([...into, '--json']);
  expect(JSON.parse(stdout)).toMatchObject([{ agentId: one.id, state: 'submitted' }]);
  expect(stderr).toContain(`synapse restart ${one.id}`);
});

test('a task names no agent that has been removed, though another may get its id', async () => {
  const { world, one, first } = await twoShells();
  await world.json(['remove', one.id]);
  await world.start('shell', [], { cwd: one.cwd });
  expect((await (await world.hub()).task(first.id)).agentId).toBeNull();
});
