import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import WebSocket from 'ws';
import { access, call } from '../../support/http.js';
import { agentOf } from '../../support/programs.js';
import { newWorld } from '../../support/world.js';

test('--no-auth drops the token, and keeps the checks of Host and Origin', async () => {
  const world = newWorld();
  const { url } = await world.json(['hub', 'start', '--no-auth']);
  expect((await call(`${url}/api/agents`)).status).toBe(200);
  expect((await call(`${url}/api/agents`, { headers: { origin: 'null' } })).status).toBe(403);
});

describe('events', () => {
  function subscribe({ url, headers }, after) {
    const socket = new WebSocket(`${url}/api/events?after=${after}`, { headers });
    const events = [];
    socket.on('message', (data) => events.push(JSON.parse(data)));
    const reaches = async (check) => {
      while (!events.some(check)) await once(socket, 'message');
    };
    return { socket, events, reaches };
  }

  test('show a task as it was at each step, and go on across a crash of the hub', async () => {
    const world = newWorld();
    await agentOf(world, 'echo', () => 'answer');
    await world.ask('echo', 'first');
    process.kill((await world.json(['hub', 'status'])).pid, 'SIGKILL');
    const seen = [];
    const second = world.ask('echo', 'second');
    await world.event((event) => seen.push(event) && event.type === 'task.finished' && event.task.content === 'second');
    await second;
    expect(seen.map(({ seq }) => seq)).toEqual(seen.map((_, at) => at + 1));
    expect(
      seen.filter(({ task }) => task?.content === 'first').map(({ type, task }) => [type, task.state, task.reply]),
    ).toEqual([
      ['task.queued', 'submitted', null],
      ['task.delivered', 'working', null],
      ['task.finished', 'completed', 'answer'],
    ]);
  });

  test('reach one subscriber in full while another stalls, which is closed and can resume', async () => {
    const world = newWorld();
    const hub = await access(world);
    await agentOf(world, 'echo', undefined, { concurrency: 100 });
    const [reading, stalled] = [subscribe(hub, 0), subscribe(hub, 0)];
    await once(stalled.socket, 'open');
    stalled.socket.pause();
    for (let round = 0; round < 34; round++)
      await Promise.all(Array.from({ length: 100 }, () => world.ask('echo', 'x'.repeat(2000))));
    await world.ask('echo', 'last');
    const isLast = ({ type, task }) => type === 'task.finished' && task.content === 'last';
    await reading.reaches(isLast);
    const all = reading.events.slice(0, reading.events.findIndex(isLast) + 1).map(({ seq }) => seq);
    expect(all.length).toBeGreaterThan(10_000);
    expect(all).toEqual(all.map((_, at) => at + 1));

    await world.logged(/closed a stalled reader/);
    stalled.socket.resume();
    expect((await once(stalled.socket, 'close'))[0]).toBe(1013);
    const resumed = subscribe(hub, stalled.events.at(-1).seq);
    await resumed.reaches(isLast);
    expect([...stalled.events, ...resumed.events].slice(0, all.length).map(({ seq }) => seq)).toEqual(all);
    for (const { socket } of [reading, resumed]) socket.close();
  });
});
