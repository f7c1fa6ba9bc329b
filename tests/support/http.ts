import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';

/** One JSON request. Unlike `fetch`, it takes any header, and a Unix socket. */
export async function call(url, { body, method = body === undefined ? 'GET' : 'POST', ...options } = {}) {
  const outgoing = request(url, { method, agent: false, ...options });
  outgoing.end(typeof body === 'object' ? JSON.stringify(body) : body);
  const [response] = await once(outgoing, 'response');
  return { status: response.statusCode, body: await json(response) };
}

/** Where a world's hub listens, and how its owner is let in. */
export async function access(world) {
  const { url, socket } = await world.json(['hub', 'start']);
  const token = (await world.run(['token'])).stdout.trim();
  return { url, socket, token, headers: { authorization: `Bearer ${token}` } };
}
