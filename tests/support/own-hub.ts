import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Home } from '../../src/system/home.js';
import { ROOT } from './world.js';

/** Starts a world's hub with flags for Node, which no command passes on. */
export async function startHubWith(world, nodeFlags: string[]) {
  new Home(world.home).create();
  const hub = fork(join(ROOT, 'dist/hub.js'), { execArgv: nodeFlags, env: world.environment() });
  onTestFinished(() => void hub.kill('SIGKILL'));
  hub.send({ home: world.home, launch: { settings: {} } });
  expect((await once(hub, 'message'))[0]).toEqual({ result: 'listening' });
  return hub;
}
