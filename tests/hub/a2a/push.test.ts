import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PushGuard } from '../../../src/a2a/push/guard.js';
import { post } from '../../../src/a2a/push/post.js';
import { SqliteFile } from '../../../src/store/sqlite.js';
import { CLIENTS, caller, message, officialClient, ownersToken, webhook } from '../../support/a2a.js';
import { newWorld } from '../../support/hub-world.js';
import { agentOf } from '../../support/programs.js';
import { ALLOWED, completed, pushTo, stateOf, withEcho } from '../../support/push.js';

const open = (config = ALLOWED) => withEcho(newWorld(config));

test('every update arrives in order, with the credentials, and is tried again after a failure', async () => {
  const { a2a } = await open();
  const hook = await webhook((count) => (count < 2 ? 503 : 200));
  await a2a.send(
    'pong',
    {},
    pushTo(hook.url, { token: 'mark', authentication: { scheme: 'Bearer', credentials: 'secret' } }),
  );
  const got = await hook.until(completed);
  expect(got.map(stateOf)).toEqual(['WORKING', 'WORKING', 'WORKING', 'pong', 'COMPLETED']);
  expect(got[4].headers).toMatchObject({
    authorization: 'Bearer secret',
    'x-a2a-notification-token': 'mark',
    'content-type': 'application/a2a+json',
  });
});

test('a redirect is not followed, and a webhook that was given up still hears of the end', async () => {
  const { world, a2a } = await open();
  const elsewhere = await webhook();
  const hook = await webhook((count) => (count === 0 ? [307, { location: elsewhere.url }] : 200));
  await a2a.send('pong', {}, pushTo(hook.url));
  expect((await hook.until(completed)).map(stateOf)).toEqual(['WORKING', 'COMPLETED']);
  await world.logged(/HTTP 307.*given up/);
  expect(elsewhere.got).toEqual([]);
});

test.each(CLIENTS)('the official client sets, reads and deletes webhooks: %s', async (kind) => {
  const { url, token } = await open();
  const { client, options, send } = await officialClient(kind, url, token);
  const [kept, dropped] = [await webhook(), await webhook()];
  const { id: taskId } = await send('ask');
  const old = kind.startsWith('0.3');
  const named = (id: string) => (old ? { id: taskId, pushNotificationConfigId: id } : { taskId, id });
  const urlOf = (config) => (config.pushNotificationConfig ?? config).url;
  for (const config of [
    { id: 'kept', url: kept.url },
    { id: 'a/b', url: dropped.url },
  ]) {
    await (old
      ? client.setTaskPushNotificationConfig({ taskId, pushNotificationConfig: config }, options)
      : client.createTaskPushNotificationConfig({ taskId, token: '', ...config }, options));
  }
  expect(urlOf(await client.getTaskPushNotificationConfig(named('a/b'), options))).toBe(dropped.url);
  await client.deleteTaskPushNotificationConfig(named('a/b'), options);
  const list = await client.listTaskPushNotificationConfig(old ? { id: taskId } : { taskId }, options);
  expect((list.configs ?? list).map(urlOf)).toEqual([kept.url]);

  await send('pong', taskId);
  const got = await kept.until(old ? ({ body }) => body.status.state === 'completed' : completed);
  if (old)
    expect(got.at(-1).body).toMatchObject({
      kind: 'task',
      id: taskId,
      artifacts: [{ parts: [{ kind: 'text', text: 'pong' }] }],
    });
  expect(dropped.got).toEqual([]);
});

test("a webhook is its setter's alone, and ends with that one's token", async () => {
  const { world, url, a2a } = await open();
  const guest = caller(url, (await world.json(['token', 'create', 'guest', '--agent', 'echo'])).token);
  const [theirs, mine] = [await webhook(), await webhook()];
  const { id: taskId } = await guest.send('ask');
  await guest.result('CreateTaskPushNotificationConfig', { taskId, url: theirs.url });
  await a2a.result('CreateTaskPushNotificationConfig', { taskId, url: mine.url });
  expect((await guest.result('ListTaskPushNotificationConfigs', { taskId })).configs).toMatchObject([
    { url: theirs.url },
  ]);
  await world.run(['token', 'revoke', 'guest']);
  await a2a.send('pong', { taskId });
  await mine.until(completed);
  expect(theirs.got).toEqual([]);
});

test('a stored webhook goes on from its cursor, whose keys are event, note, state and question', async () => {
  const world = newWorld(ALLOWED);
  const { url } = await agentOf(world, 'maker', (_, { artifact, askSender }) => {
    artifact({ id: 'a', parts: [{ text: 'told' }] });
    const answer = askSender('What?');
    artifact({ id: 'b', parts: [{ text: 'untold' }] });
    return answer;
  });
  const a2a = caller(url, await ownersToken(world));
  const { id: taskId } = await a2a.send('go');
  await world.until(async (hub) => (await hub.artifacts(taskId)).length === 2);
  // Progress leaves the status as it is, so only a cursor that has lost its state or question makes an update of it.
  await (await world.hub()).publish({ from: 'maker', type: 'STATUS_UPDATE', correlationId: taskId, payload: 'half' });
  await a2a.send('pong', { taskId });
  const asked = await world.event(({ task }) => task?.state === 'input-required');
  await world.stopHub();

  const hook = await webhook();
  const db = new SqliteFile(join(world.home, 'synapse.db'), { timeout: 0 });
  const note = db.prepare("SELECT seq FROM notes WHERE note ->> 'question' = 'What?'").pluck().get();
  db.prepare(
    `INSERT INTO webhooks (taskSeq, authority, id, version, config, cursor)
     SELECT seq, 'human', 'stored', '1.0', ?, ? FROM tasks`,
  ).run(
    JSON.stringify({ id: 'stored', taskId, url: hook.url }),
    `{"event":${asked.seq},"note":${note},"state":"input-required","question":"What?"}`,
  );
  db.close();
  await world.startHub();
  expect((await hook.until(completed)).map(stateOf)).toEqual(['untold', 'WORKING', 'pong', 'COMPLETED']);
});

describe('the guard', () => {
  test('refuses loopback in any spelling, and makes no task', async () => {
    const { a2a } = await open('');
    const hook = await webhook();
    for (const host of ['127.0.0.1', 'LOCALHOST.', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]']) {
      const { error } = await a2a.rpc('SendMessage', {
        message: message('hi'),
        configuration: pushTo(`http://${host}:${hook.port}/`),
      });
      expect(error).toMatchObject({ code: -32602, message: expect.stringContaining('push_allow') });
    }
    expect([(await a2a.result('ListTasks')).totalSize, hook.got]).toEqual([0, []]);
  });

  test('judges a stored webhook again at each delivery', async () => {
    const { world, a2a } = await open();
    const hook = await webhook();
    const { id: taskId } = await a2a.send('ask');
    await a2a.result('CreateTaskPushNotificationConfig', { taskId, url: hook.url });
    writeFileSync(join(world.home, 'config.yaml'), 'port: 0\n');
    await world.stopHub();
    await world.startHub();
    await world.run(['cancel', taskId]);
    await world.logged(/not a public address.*given up/);
    expect(hook.got).toEqual([]);
  });

  test('judges what a name resolves to as it connects', async () => {
    const hook = await webhook();
    const config = { id: 'a', taskId: 't', url: `http://localhost:${hook.port}/` };
    const attempt = (guard: PushGuard) => post(guard, config, 'application/json', '{}');
    // As for any name but localhost, the URL itself shows nothing.
    const closed = Object.assign(new PushGuard([]), { check() {} });
    expect(await attempt(closed)).toEqual({ reason: expect.stringContaining('not a public address'), lasting: true });
    expect(hook.got).toEqual([]);
    for (const entry of ['LocalHost', '127.0.0.0/8']) expect(await attempt(new PushGuard([entry]))).toBeUndefined();
  });

  // No socket is opened here.
  test('tells public addresses from all others', () => {
    const guard = new PushGuard(['10.1.0.0/16', 'fd00::7']);
    const open = ['9.9.9.9', '172.32.0.1', '::ffff:9.9.9.9', '2620:fe::fe', '10.1.2.3', '::ffff:10.1.2.3', 'fd00::7'];
    const closed = [
      ...['0.0.0.0', '10.2.0.1', '100.64.0.1', '127.9.9.9', '169.254.1.1', '172.31.0.1', '192.168.1.1', '224.0.0.1'],
      ...['255.255.255.255', '::', '::1', '::ffff:7f00:1', '::ffff:169.254.1.1', '::10.2.0.1', '64:ff9b::a02:1'],
      ...['2002:a02:1::', '2001::1', 'fd00::8', 'fe80::1', 'ff02::1'],
    ];
    expect([...open, ...closed].filter((address) => guard.permits(address))).toEqual(open);
  });
});
