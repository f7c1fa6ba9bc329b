// A file that is written with `cat >` reaches every kind of agent, and the services. The Python worker is in zmq.test.ts.
import { expect, onTestFinished, test } from 'vitest';
import { startChat, startGitHub, startLine } from '../../lab/services.mjs';
import { agentOf } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';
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

test('a model worker answers a file to its group', async () => {
  const world = newWorld();
  const chat = await startChat();
  world.onClose(chat.close);
  await world.start('gpt5', ['--name', 'gpt5_001', '--group', 'gpt5_intelligent'], {
    env: { ...world.env, ...chat.env },
  });
  const room = new Mailroom(world);
  await room.open();
  expect(await room.cat('q.json', question('gpt5_intelligent', '【質問】\n\n複数行'))).toMatchObject({
    file: expect.stringMatching(/^response_gpt5_001_ANSWER_/),
    answer: expect.stringContaining('【質問】\n\n複数行'),
  });
});

test("SEND_LINE pushes once, across the bridge's SIGKILL, and --line-escalations pushes what is for the person", async () => {
  const world = newWorld();
  const line = await startLine();
  world.onClose(line.close);
  const room = new Mailroom(world);
  const first = await room.open([], line.env);
  line.loseAnswers = 1;
  room.drop('line.json', JSON.stringify({ type: 'send_line', sender: 'worker2', message: '完了' }));
  await line.until(() => line.pushes.length > 0);
  await first.kill();

  await room.open(['--line-escalations'], line.env);
  expect(await room.answerTo('line.json')).toMatchObject({ type: 'ANSWER', sender: 'bridge', target: 'worker2' });
  expect((await room.ask('bad.json', '{"type": "SEND_LINE"}')).error.message).toMatch(/needs "message"/);
  room.drop('help.json', question('human', 'May I?'));
  await line.until(() => line.pushes.length > 1);
  expect(line.pushes.map(({ texts }) => texts)).toEqual([['完了'], [expect.stringContaining('May I?')]]);
  await world.run(['reply', (await world.json(['history']))[0].id, 'Yes']);
  expect(await room.answerTo('help.json')).toMatchObject({ sender: 'human', answer: 'Yes' });
  expect(await world.run(['bridge', 'other', '--line-escalations'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('LINE_CHANNEL_ACCESS_TOKEN'),
  });
});

test('GITHUB_ISSUE gives the issue to its target', async () => {
  const world = newWorld();
  const github = await startGitHub({ 'acme/app#317': { title: 'It crashes', comments: ['Me too'] } });
  world.onClose(github.close);
  const fixer = await agentOf(world, 'fixer', () => 'fixed');
  const room = new Mailroom(world);
  await room.open([], github.env);
  const issue = (issue_number: number) =>
    JSON.stringify({ type: 'GITHUB_ISSUE', target: 'fixer', repository: 'acme/app', issue_number });
  expect(await room.ask('a.json', issue(317))).toMatchObject({ sender: 'fixer', answer: 'fixed' });
  expect(fixer[0].content).toMatch(/It crashes.*Me too/s);
  expect(await room.ask('b.json', issue(1))).toMatchObject({ sender: 'bridge', error: { code: 'NOT_FOUND' } });
});
