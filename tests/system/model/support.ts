import { startChat } from '../../lab/services.mjs';
import { newWorld } from '../../support/world.js';

/** A world with a scripted API. `start` runs gpt5 against it, with `yaml` as the user's changes to that profile. */
export async function modelWorld(decide?, config = '') {
  const world = newWorld(config);
  const api = await startChat(decide);
  world.onClose(api.close);
  const env = { ...world.env, ...api.env };
  const start = (yaml = '', flags: string[] = [], more = {}) => {
    if (yaml) world.file('home/profiles/gpt5.yaml', yaml);
    return world.start('gpt5', flags, { env: { ...env, ...more } });
  };
  /** The texts of the latest request, after the system prompt. */
  const lastSent = () =>
    api.requests
      .at(-1)
      .body.messages.slice(1)
      .map(({ content }) => content);
  return { world, api, env, start, lastSent };
}

export const never = () => new Promise(() => {});

export function refusal(status: number, message: string, code: string | null = null, headers = {}) {
  return { status, headers, body: { error: { message, type: 'invalid_request_error', param: null, code } } };
}
