import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentOf, contents, gate } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';
import { Mailroom, question } from './support.js';

async function setUp(config = '') {
  const world = newWorld(config);
  const echo = await agentOf(world, 'echo', ({ content }) => `re: ${content}`, { groups: ['smart'] });
  return { world, echo, room: new Mailroom(world) };
}

test('a question to a group is answered by one member, in the documented form', async () => {
  const { world, echo, room } = await setUp();
  const other = await agentOf(world, 'other', () => 'no', { groups: ['smart'] });
  await room.open();
  const sent = question('smart', '【質問】\n\n複数行', { timestamp: '2025-10-16T13:17:09.000000' });
  const answer = await room.cat('q.json', sent);
  expect(answer).toEqual({
    file: expect.stringMatching(/^response_echo_ANSWER_\d{8}_\d{6}_\d{6}\.json$/),
    type: 'ANSWER',
    sender: 'echo',
    target: 'worker2',
    timestamp: expect.any(String),
    answer: 're: 【質問】\n\n複数行',
    in_reply_to: 'q.json',
    task_id: echo[0].id,
  });
  expect(Date.parse(answer.timestamp)).toBeGreaterThanOrEqual(Date.parse(echo[0].queuedAt));
  expect([echo[0].from, other.length]).toEqual(['inbox:worker2', 0]);
  expect(readFileSync(join(room.inbox, 'processed/q.json'), 'utf8')).toBe(sent);
  expect([room.shelf('.'), room.shelf('working')]).toEqual([['processed', 'working'], []]);
});

test('with no member running, a question to a group goes to the first that comes', async () => {
  const { world, echo, room } = await setUp();
  await echo.close();
  const bridge = await room.open();
  room.drop('q.json', question('smart', 'hi'));
  await bridge.printed('stderr', /No member of smart is running/);
  await agentOf(world, 'newcomer', () => 'here', { groups: ['smart'] });
  expect(await room.answerTo('q.json')).toMatchObject({ sender: 'newcomer', answer: 'here' });
});

test('files as people save them are answered like clean ones', async () => {
  const { room } = await setUp();
  await room.open();
  const clean = question('echo', 'hi');
  const files = {
    'bom.json': `\ufeff${clean}`,
    'crlf.json': `\r\n${JSON.stringify(JSON.parse(clean), null, 2).replaceAll('\n', '\r\n')}\r\n\r\n`,
    'lower.json': question('ECHO', 'hi', { type: 'question' }),
    'UPPER.JSON': clean,
    'extra.json': question('echo', 'hi', { priority: 'urgent!', id: 7, content: { question: 'x' }, message_type: 'x' }),
    '質問 1.json': question(' @echo ', 'hi', { timestamp: null }),
    [`${'n'.repeat(250)}.json`]: clean,
  };
  for (const [name, content] of Object.entries(files))
    expect(await room.ask(name, content), name).toMatchObject({ type: 'ANSWER', answer: 're: hi' });
});

test('a bad file gets an ERROR that names the cause, and is kept', async () => {
  const { world, echo, room } = await setUp('limits: { message_bytes: 1000 }');
  await agentOf(world, 'other');
  await room.open();
  const cases: Record<string, [string | Buffer, string, RegExp]> = {
    'broken.json': ['{"type": "QUESTION", ', 'INVALID_JSON', /is not JSON/],
    'nothing.json': ['', 'INVALID_JSON', /is empty/],
    'utf16.json': [Buffer.from(`\ufeff${question('echo', 'hi')}`, 'utf16le'), 'INVALID_JSON', /Save it as UTF-8/],
    'list.json': ['[]', 'INVALID_INPUT', /one JSON object/],
    'empty.json': [question('echo', ' \n　'), 'INVALID_INPUT', /"question": is empty/],
    'no-target.json': ['{"type": "QUESTION", "question": "hi"}', 'INVALID_INPUT', /"target": is missing/],
    'type.json': [question('echo', 'hi', { type: 'RIDDLE' }), 'INVALID_INPUT', /"RIDDLE" is unknown.*SEND_LINE/],
    'target.json': [question('ecko', 'hi'), 'INVALID_TARGET', /"ecko".*echo/],
    'many.json': [question('echo, other', 'hi'), 'INVALID_TARGET', /exactly one/],
    'nested.json': [
      '{"type": "QUESTION", "target": "echo", "content": {"question": "hi"}}',
      'INVALID_INPUT',
      /content\.question.*The right form is \{"type": "QUESTION"/,
    ],
    'message-type.json': [
      '{"message_type": "QUESTION", "target": "echo", "question": "hi"}',
      'INVALID_INPUT',
      /not "message_type".*The right form is \{"type": "QUESTION"/,
    ],
    'long.json': [question('echo', 'x'.repeat(1001)), 'TOO_LARGE', /message is larger than 1000/],
    'huge.json': [question('echo', 'x'.repeat(9000)), 'TOO_LARGE', /file is larger/],
  };
  for (const [name, [content]] of Object.entries(cases)) room.drop(name, content);
  for (const [name, [content, code, message]] of Object.entries(cases)) {
    expect(await room.answerTo(name), name).toMatchObject({
      file: expect.stringMatching(/^response_bridge_ERROR_/),
      type: 'ERROR',
      sender: 'bridge',
      error: { code, message: expect.stringMatching(message) },
    });
    expect(readFileSync(join(room.inbox, 'rejected', name))).toEqual(Buffer.from(content));
  }
  expect((await room.answerTo('empty.json')).target).toBe('worker2');
  expect(echo).toHaveLength(0);
});

test("an agent's failure is an ERROR in its name", async () => {
  const { world, room } = await setUp();
  await agentOf(world, 'flaky', () => Promise.reject(Object.assign(new Error('slow down'), { code: 'AUTH_ERROR' })));
  await room.open();
  expect(await room.ask('q.json', question('flaky', 'hi'))).toMatchObject({
    file: expect.stringMatching(/^response_flaky_ERROR_/),
    error: { code: 'AUTH_ERROR', message: 'slow down' },
    task_id: expect.any(String),
  });
  expect(room.shelf('processed')).toEqual(['q.json']);
});

test('a file that says it is from the person does not reach a shell, until the shell accepts the inbox', async () => {
  const { world, room } = await setUp();
  await world.start('shell');
  await world.start('shell', ['--name', 'open', '--accept', 'inbox']);
  await room.open();
  const touch = (target: string) => question(target, `touch ${target}.ran; echo done`, { sender: 'human' });
  expect(await room.ask('a.json', touch('shell'))).toMatchObject({
    sender: 'bridge',
    error: { code: 'PERMISSION_DENIED', message: expect.stringContaining('--accept inbox') },
  });
  expect(await room.ask('b.json', touch('open'))).toMatchObject({ answer: 'done' });
  expect([readdirSync(world.work), room.shelf('rejected')]).toEqual([['open.ran'], ['a.json']]);
});

test('earlier files are taken oldest first, and temporary files are left alone', async () => {
  const { echo, room } = await setUp();
  const temporary = ['.q.json.swp', '.#q.json', '._q.json', '#q.json#', '~$q.json', 'q.json~', 'q.json.tmp', '4913'];
  for (const name of temporary) room.drop(name, question('echo', name));
  mkdirSync(join(room.inbox, 'folder.json'));
  for (const [age, name] of ['a', 'c', 'b'].entries()) {
    room.drop(`${name}.json`, question('echo', name));
    utimesSync(join(room.inbox, `${name}.json`), 1000 - age, 1000 - age);
  }
  await room.open();
  await room.answered(3);
  renameSync(join(room.inbox, 'q.json.tmp'), join(room.inbox, 'q.json'));
  await room.answerTo('q.json');
  expect(contents(echo)).toEqual(['b', 'c', 'a', 'q.json.tmp']);
});

test('a name may be used again, with the same text, even while its first question is open', async () => {
  const { world, room } = await setUp();
  const { open, opened } = gate();
  const slow = await agentOf(world, 'slow', () => opened.then(() => 'ok'), { concurrency: 3 });
  await room.open();
  for (let n = 1; n <= 3; n++) {
    room.drop('q.json', question('slow', 'same'));
    await world.until(async (hub) => (await hub.history()).tasks.length === n);
  }
  open();
  expect(new Set((await room.answered(3)).map(({ task_id }) => task_id)).size).toBe(3);
  expect([slow.length, room.shelf('processed').length]).toEqual([3, 3]);
});

test('names in a file, links and pipes lead nowhere outside the folder', async () => {
  const { world, echo, room } = await setUp();
  await room.open();
  const before = readdirSync(world.dir);
  const escaping = await room.ask('a.json', question('../../x', 'hi', { sender: '../../y' }));
  expect(escaping).toMatchObject({ file: expect.stringMatching(/^response_bridge_/), target: '../../y' });
  expect(readdirSync(world.dir)).toEqual(before);

  const outside = world.file('outside.json', question('echo', 'private'));
  symlinkSync(outside, join(room.inbox, 'link.json'));
  execFileSync('mkfifo', [join(room.inbox, 'pipe.json')]);
  expect((await room.answerTo('link.json')).error.message).toMatch(/symbolic link/);
  expect((await room.answerTo('pipe.json')).error.message).toMatch(/not a plain file/);
  expect([echo.length, existsSync(outside)]).toEqual([0, true]);
});

test('two writers drop 200 files each, one of them in pieces: 400 answers, one each', async () => {
  const { echo, room } = await setUp();
  await room.open();
  // Each slow file is cut inside a character, and stays unfinished until a quick one has been answered.
  for (let n = 0; n < 200; n++) {
    const slow = Buffer.from(question('echo', `遅い ${n}`));
    const cut = slow.indexOf('遅') + 1;
    room.drop(`slow-${n}.json`, slow.subarray(0, 10));
    room.drop(`quick-${n}.json`, question('smart', `quick ${n}`));
    appendFileSync(join(room.inbox, `slow-${n}.json`), slow.subarray(10, cut));
    await room.until(() => existsSync(join(room.inbox, `processed/quick-${n}.json`)));
    appendFileSync(join(room.inbox, `slow-${n}.json`), slow.subarray(cut));
  }
  const answers = await room.answered(400);
  const expected = Array.from({ length: 200 }, (_, n) => [
    [`slow-${n}.json`, `re: 遅い ${n}`],
    [`quick-${n}.json`, `re: quick ${n}`],
  ]).flat();
  expect(answers.map(({ in_reply_to, answer }) => [in_reply_to, answer]).sort()).toEqual(expected.sort());
  expect(echo).toHaveLength(400);
});

test('a folder has one bridge, which ends cleanly and follows an inbox that is made anew', async () => {
  const { world, room } = await setUp();
  const bridge = await room.open(['--poll', '1h']);
  symlinkSync(room.dir, join(world.dir, 'alias'));
  expect(await world.run(['bridge', join(world.dir, 'alias')])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Another bridge'),
  });
  rmSync(room.inbox, { recursive: true });
  expect(await room.ask('q.json', question('echo', 'hi'))).toMatchObject({ answer: 're: hi' });
  expect(await bridge.kill('SIGINT')).toMatchObject({ code: 0, stdout: '' });

  const next = await room.open();
  rmSync(room.dir, { recursive: true });
  expect(await next.result).toMatchObject({ code: 1, stderr: expect.stringContaining('FOLDER_GONE') });
  expect(await world.run(['bridge', world.file('plain', '')])).toMatchObject({ code: 2 });
});
