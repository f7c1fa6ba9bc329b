import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect as connectPlain } from 'node:net';
import { connect as connectSecure } from 'node:tls';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../../../dist/index.js';
import { agentOf, gate } from '../../support/programs.js';
import { World } from '../../support/world.js';
import { portIn, tokenOf } from './pki.js';

const world = new World('limits: {request_time: 3s}');
const held = gate();
let hub;
let token;
let other;

beforeAll(async () => {
  hub = await world.json(['hub', 'start', '--https']);
  token = await tokenOf(world);
  await agentOf(world, 'echo', ({ content }) => content);
  await agentOf(world, 'slow', () => held.opened, { concurrency: 2 });
  other = await connect({ url: hub.httpsUrl, token, ca: readFileSync(hub.certFile) });
  world.onClose(() => other.close());
});
afterAll(() => world.close());

const head = (...more) =>
  ['POST /api/messages?wait=true HTTP/1.1', 'Host: localhost', `Authorization: Bearer ${token}`, ...more, '', ''].join(
    '\r\n',
  );
const whole = (body) => head(`Content-Length: ${body.length}`, 'Connection: close') + body;

/** Sends the bytes and leaves the connection open. `shows` and `closed` resolve to what came back. */
function begin(socket, bytes: string) {
  let answer = '';
  world.onClose(() => socket.destroy());
  socket.on('data', (chunk) => (answer += chunk)).on('error', () => {});
  socket.write(bytes);
  const closed = new Promise((resolve) => socket.once('close', () => resolve(answer)));
  const shows = async (text: string) => {
    while (!answer.includes(text)) await once(socket, 'data');
    return answer;
  };
  return { socket, closed, shows };
}

const plain = (url) => connectPlain(portIn(url), '127.0.0.1');
const DOORS = {
  HTTP: () => plain(hub.url),
  HTTPS: () => connectSecure(portIn(hub.httpsUrl), '127.0.0.1', { ca: readFileSync(hub.certFile) }),
};
const othersAreServed = async () => expect((await other.ask('echo', 'still here')).reply).toBe('still here');

describe.each(Object.entries(DOORS))('over %s', (_, open) => {
  test('an oversized body is refused before it has arrived', async () => {
    const declared = begin(open(), head('Content-Length: 10000000000'));
    const streamed = begin(open(), `${head('Transfer-Encoding: chunked')}fffffff\r\n${'x'.repeat(6_400_000)}`);
    await othersAreServed();
    for (const { shows } of [declared, streamed]) expect(await shows('TOO_LARGE')).toContain('HTTP/1.1 413');
  });

  test('oversized headers are refused', async () => {
    expect(await begin(open(), head(`X-Filler: ${'x'.repeat(17_000)}`)).closed).toContain('HTTP/1.1 431');
  });

  test('over-deep JSON is refused', async () => {
    const nested = '['.repeat(200_000) + ']'.repeat(200_000);
    const { closed } = begin(open(), whole(`{"target":"echo","message":"hi","metadata":{"a":${nested}}}`));
    await othersAreServed();
    expect(await closed).toContain('TOO_DEEP');
  });

  test('slow requests are cut off, while others are served', async () => {
    const starts = ['', 'POST /api/messages HTTP/1.1\r\nX-Slow: ', `${head('Content-Length: 9999')}{`];
    const slow = starts.flatMap((start) => Array.from({ length: 10 }, () => ({ start, ...begin(open(), start) })));
    // Bytes that keep coming must not buy more time.
    const drip = setInterval(() => slow.map(({ start, socket }) => start && socket.write(' ')), 200);
    world.onClose(() => clearInterval(drip));
    await othersAreServed();
    const answers = await Promise.all(slow.map(({ closed }) => closed));
    // A byte that crosses the answer may reset the connection first.
    expect(new Set(answers.map((answer) => answer.slice(0, 12)).filter(Boolean))).toEqual(new Set(['HTTP/1.1 408']));
  });
});

test('a stalled handshake is cut off, while a slow answer and an idle client outlast the limit', async () => {
  const waiting = Object.values(DOORS).map((open) => begin(open(), whole('{"target":"slow","message":"hi"}')));
  for (const start of ['', '\x16\x03\x01']) expect(await begin(plain(hub.httpsUrl), start).closed).toBe('');
  held.open('at last');
  for (const { closed } of waiting) expect(await closed).toContain('at last');
  await othersAreServed();
});
