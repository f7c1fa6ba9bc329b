// A file that is written with `cat >` reaches every kind of agent. The Python worker is in zmq.test.ts.
import { expect, onTestFinished, test } from 'vitest';
import { openTeam } from '../coding/team.js';
import { Mailroom, question } from './support.js';

test('real Codex answers a file', async () => {
  const team = await openTeam();
  onTestFinished(() => team.close());
  team.showOnFailure();
  const room = new Mailroom(team.world);
  await Promise.all([team.seat('codex'), room.open()]);
  const cue = team.script.cue({ text: '答えは 42 です' });
  expect(await room.cat('q.json', question('codex', `【質問】\n\n${cue}`))).toMatchObject({
    file: expect.stringMatching(/^response_codex_ANSWER_/),
    answer: '答えは 42 です',
  });
  expect((await team.script.heard(cue)).prompt).toContain('inbox:worker2');
});
