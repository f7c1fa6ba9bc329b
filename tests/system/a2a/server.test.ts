import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { caller, message, ownersToken } from '../../support/a2a.js';
import { agentOf } from '../../support/programs.js';
import { newWorld, ROOT, World } from '../../support/world.js';

const world = new World();
let token: string;
let echo;
let a2a: ReturnType<typeof caller>;

beforeAll(async () => {
  echo = await agentOf(world, 'echo', ({ content }) => `got ${content}`);
  token = await ownersToken(world);
  a2a = caller(echo.url, token);
});
afterAll(() => world.close());

describe('parts', () => {
  test('a file is saved under a safe name, data is JSON, and a URL is only text', async () => {
    const bytes = Buffer.from([0, 255, 10, 27]);
    const parts = [
      { text: 'look' },
      { data: { a: 1 } },
      { url: 'http://localhost/never' },
      { raw: bytes.toString('base64'), filename: '../../my $(x) 図.png', mediaType: 'image/png' },
    ];
    const { history } = await a2a.send('', { parts });
    const { content, payload } = echo.at(-1);
    const { path } = payload.parts[3];
    expect(content).toBe(`look\n{"a":1}\nhttp://localhost/never\nAttached file: ${path}`);
    expect([dirname(dirname(path)), path.split('/').at(-1)]).toEqual([join(world.home, 'files'), '4-my_x_図.png']);
    expect([readFileSync(path), statSync(path).mode & 0o777]).toEqual([bytes, 0o600]);
    expect(JSON.stringify(history)).not.toContain(world.home);
  });

  test('an agent that runs its input takes only text', async () => {
    const shell = caller((await world.start('shell')).url, token);
    expect((await shell.send('echo $((6 * 7))')).artifacts[0].parts).toEqual([{ text: '42' }]);
    expect((await shell.rpc('SendMessage', { message: message('', { parts: [{ raw: 'aGk=' }] }) })).error.code).toBe(
      -32005,
    );
  });
});

test('the example client talks to the example agent', async () => {
  const own = newWorld();
  const env = own.environment();
  const agent = spawn(process.execPath, [join(ROOT, 'examples/a2a/agent.mjs')], { env });
  own.onClose(() => agent.kill());
  const url = String((await once(agent.stdout, 'data'))[0]).trim();
  const { stdout } = await promisify(execFile)(process.execPath, [join(ROOT, 'examples/a2a/client.mjs'), url], {
    env: { ...env, A2A_TOKEN: await ownersToken(own) },
  });
  expect(stdout).toBe('How far shall I count?\nTASK_STATE_WORKING\n1\n2\n3\nTASK_STATE_COMPLETED\n');
});
