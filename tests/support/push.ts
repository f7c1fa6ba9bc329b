// What the tests of push notifications share, in either tier.
import { caller, ownersToken } from './a2a.js';
import { agentOf } from './programs.js';

export const ALLOWED = 'push_allow: [127.0.0.1]\nlimits: { retry_backoff: 10ms }\n';
export const stateOf = ({ body }) =>
  body.statusUpdate?.status.state.replace('TASK_STATE_', '') ?? body.artifactUpdate.artifact.parts[0].text;
export const completed = (push) => push.status === 200 && stateOf(push) === 'COMPLETED';
export const pushTo = (url: string, more = {}) => ({ taskPushNotificationConfig: { url, ...more } });

export async function withEcho(world) {
  const { url } = await agentOf(
    world,
    'echo',
    ({ content }, { askSender }) => (content === 'ask' ? askSender('What?') : content),
    { concurrency: 5 },
  );
  const token = await ownersToken(world);
  return { world, url, token, a2a: caller(url, token) };
}
