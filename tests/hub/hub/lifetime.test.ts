import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { newWorld } from '../../support/hub-world.js';
import { agentOf } from '../../support/programs.js';

describe('the hub', () => {
  test('tells a peer of another protocol what to do', async () => {
    const world = newWorld();
    const { socket } = await world.json(['hub', 'start']);
    const hello = async (protocol) => {
      const headers = {
        connection: 'Upgrade',
        upgrade: 'synapse-rpc',
        'synapse-hello': `protocol=${protocol}&version=9.9.9&novelty=1`,
      };
      const call = request({ socketPath: socket, path: '/api/rpc', headers }).end();
      const [response, upgraded] = await Promise.race([once(call, 'response'), once(call, 'upgrade')]);
      if (!upgraded) return (await json(response)).error;
      upgraded.write('{"id":1,"method":"teleport","params":{}}\n');
      const [line] = await once(upgraded, 'data');
      upgraded.destroy();
      return JSON.parse(line).error;
    };
    expect(await hello(2)).toMatchObject({
      code: 'VERSION_MISMATCH',
      message: expect.stringContaining('synapse hub stop'),
    });
    expect((await hello(0)).message).toContain('Upgrade this program');
    expect((await hello(1)).message).toMatch(/cannot "teleport".*synapse hub stop/);
  });
});

describe('an agent', () => {
  test('that is removed is forgotten, and its waiting messages are canceled', async () => {
    const world = newWorld();
    await (await agentOf(world, 'away')).close();
    const { id } = await world.send('away', 'hello');
    await world.json(['remove', 'away']);
    expect(await world.json(['list'])).toEqual([]);
    expect((await world.task(id, {})).state).toBe('canceled');
  });
});
