import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentOf, contents, gate } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';
import { Mailroom, question } from './support.js';

async function withOpenQuestion() {
  const world = newWorld();
  const room = new Mailroom(world);
  const { open, opened } = gate();
  const slow = await agentOf(world, 'slow', () => opened.then(() => 'at last'), { groups: ['team'] });
  const bridge = await room.open();
  room.drop('q.json', question('team', 'hi'));
  await world.event(({ type }) => type === 'task.delivered');
  return { world, room, slow, bridge, open };
}

test('SIGKILLs in the midst of 150 files, whose reader takes each answer away: one answer each', async () => {
  const world = newWorld();
  const room = new Mailroom(world);
  const echo = await agentOf(world, 'echo', ({ content }) => content, { concurrency: 4 });
  const taken: string[] = [];
  const collect = (count: number) =>
    room.until(() => {
      for (const { file, in_reply_to, answer } of room.answers()) {
        taken.push(`${in_reply_to} ${answer}`);
        rmSync(join(room.outbox, file));
      }
      return taken.length >= count;
    });
  const names = Array.from({ length: 150 }, (_, n) => `${n}.json`);
  for (let round = 0; round < 10; round++) {
    const bridge = await room.open();
    for (const name of names.slice(15 * round, 15 * round + 15)) room.drop(name, question('echo', name));
    await collect(15 * round + round);
    await bridge.kill();
  }
  const last = await room.open();
  await collect(150);
  await last.kill('SIGTERM');
  await collect(150);
  expect(taken.sort()).toEqual(names.map((name) => `${name} ${name}`).sort());
  expect(contents(echo).sort()).toEqual(names.toSorted());
  expect([room.shelf('processed'), room.shelf('working'), readdirSync(room.outbox)]).toEqual([names.sort(), [], []]);
});

test('an answer that came while the bridge was dead is written, though the group has gone and a draft is torn', async () => {
  const { world, room, slow, bridge, open } = await withOpenQuestion();
  await bridge.kill();
  open();
  await world.task(slow[0].id, { state: 'completed' });
  await slow.close();
  await world.run(['remove', 'slow']);
  const [id] = room.shelf('working');
  writeFileSync(join(room.outbox, `.${id}.response_slow_ANSWER_20250101_000000_000000.json.part`), '{"type": "ANS');
  await room.open();
  expect(await room.answerTo('q.json')).toMatchObject({ answer: 'at last', task_id: slow[0].id });
  expect(readdirSync(room.outbox)).toHaveLength(1);
});

test('a crash between filing the question and naming the answer loses nothing', async () => {
  const { room, bridge, open } = await withOpenQuestion();
  const [id] = room.shelf('working');
  open();
  const answer = await room.answerTo('q.json');
  await bridge.kill();
  renameSync(join(room.outbox, answer.file), join(room.outbox, `.${id}.${answer.file}.part`));
  mkdirSync(join(room.inbox, 'working', id));
  await room.open();
  expect([room.answers(), room.shelf('working')]).toEqual([[answer], []]);
});

test("questions outlast the hub's SIGKILL, and wait while it is stopped", async () => {
  const { world, room, slow, bridge, open } = await withOpenQuestion();
  process.kill((await world.json(['hub', 'status'])).pid, 'SIGKILL');
  open();
  expect(await room.answerTo('q.json')).toMatchObject({ answer: 'at last' });

  await world.run(['hub', 'stop']);
  room.drop('later.json', question('slow', 'later'));
  await bridge.printed('stderr', /Questions wait/);
  await world.run(['hub', 'start']);
  expect(await room.answerTo('later.json')).toMatchObject({ answer: 'at last' });
  expect(contents(slow)).toEqual(['hi', 'later']);
});

test('an answer that cannot be written yet is written once it can', async () => {
  const { room, bridge, open } = await withOpenQuestion();
  rmSync(room.outbox, { recursive: true });
  writeFileSync(room.outbox, '');
  open();
  await bridge.printed('stderr', /q\.json waits/);
  rmSync(room.outbox);
  expect(await room.answerTo('q.json')).toMatchObject({ answer: 'at last' });
});
