import { describe, expect, test } from 'vitest';
import { caller, ownersToken, webhook } from '../../support/a2a.js';
import { agentOf } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

const ALLOWED = 'push_allow: [127.0.0.1]\nlimits: { retry_backoff: 10ms }\n';
const stateOf = ({ body }) =>
  body.statusUpdate?.status.state.replace('TASK_STATE_', '') ?? body.artifactUpdate.artifact.parts[0].text;
const completed = (push) => push.status === 200 && stateOf(push) === 'COMPLETED';
const pushTo = (url: string, more = {}) => ({ taskPushNotificationConfig: { url, ...more } });

async function open(config = ALLOWED) {
  const world = newWorld(config);
  const { url } = await agentOf(
    world,
    'echo',
    ({ content }, { askSender }) => (content === 'ask' ? askSender('What?') : content),
    { concurrency: 5 },
  );
  const token = await ownersToken(world);
  return { world, url, token, a2a: caller(url, token) };
}

test('what was not delivered survives the death of the hub', async () => {
  const { world, a2a } = await open(ALLOWED.replace('10ms', '1h'));
  let up = false;
  const hook = await webhook(() => (up ? 200 : 503));
  await a2a.send('pong', {}, pushTo(hook.url));
  await hook.until(() => true);
  up = true;
  process.kill((await world.json(['hub', 'status'])).pid, 'SIGKILL');
  expect((await hook.until(completed)).map(stateOf)).toEqual(['WORKING', 'WORKING', 'pong', 'COMPLETED']);
});

describe('the guard', () => {
  test('a push_allow that cannot be read stops the hub from starting', async () => {
    const { code, stderr } = await newWorld('push_allow: ["10.0.0.0/99"]\n').run(['hub', 'start']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('"10.0.0.0/99" is not')]);
  });
});
