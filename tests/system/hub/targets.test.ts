import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { quiet } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

describe('projects', () => {
  function repository(world, name) {
    const dir = `${world.dir}/${name}`;
    mkdirSync(dir);
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd: dir,
        env: world.env,
        stdio: 'pipe',
      });
    git('init');
    git('commit', '--allow-empty', '-m', 'start');
    git('worktree', 'add', `${dir}-worktree`);
    return dir;
  }

  test("a mention reaches the speaker's own project, worktrees included", async () => {
    const world = newWorld();
    const [first, second] = ['first', 'second'].map((name) => repository(world, name));
    const yaml = 'output_routing: { enabled: true }';
    const other = await world.startFake('reviewer', { cwd: first });
    const own = await world.startFake('reviewer', { cwd: `${second}-worktree` });
    const speaker = await world.startFake('writer', { cwd: second, yaml });
    expect([own.name, own.project]).toEqual(['reviewer', second]);

    await world.ask(speaker.id, 'say @reviewer look\\n@all everyone');
    await quiet(world);
    const heard = async ({ id }) => (await world.json(['history', '--agent', id])).map(({ content }) => content);
    expect(await heard(own)).toEqual(['everyone', 'look']);
    expect(await heard(other)).toEqual([]);

    expect((await world.run(['send', 'reviewer', 'hello'])).stderr).toMatch(/INVALID_TARGET.*more than one agent/);
    await world.json(['send', 'reviewer', 'from the first', '--wait'], { cwd: first });
    expect(await heard(other)).toEqual(['from the first']);
  });

  test("a new agent does not inherit the mailbox of another project's", async () => {
    const world = newWorld();
    const [first, second] = ['first', 'second'].map((name) => repository(world, name));
    const old = await world.startFake('fake', { cwd: first });
    await world.json(['stop', old.id]);
    const { id } = await world.send(old.id, 'for the first');
    const fresh = await world.startFake('fake', { cwd: second });
    await world.ask(fresh.id, 'for the second');
    expect(world.inputsOf('fake')).toEqual(['for the second']);
    expect((await world.task(id, {})).state).toBe('submitted');
  });
});
