import { connect } from '../../src/index.js';

/** A client with a new token for others. */
export async function holder(world, name, ...flags) {
  const { token } = await world.json(['token', 'create', name, ...flags]);
  const { url } = await world.json(['hub', 'status']);
  const client = await connect({ url, token });
  world.onClose(() => client.close());
  const http = (path, method = 'GET', body?) =>
    fetch(url + path, { method, body: body && JSON.stringify(body), headers: { authorization: `Bearer ${token}` } });
  return Object.assign(client, { token, http });
}
