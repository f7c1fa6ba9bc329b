import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { httpCall } from '../../../src/client/endpoint.js';
import { Home } from '../../../src/system/home.js';
import { newWorld } from '../../support/world.js';
import { startNats } from './nats.mjs';

export const own = (cleanup) => onTestFinished(cleanup);

export function configure(world, node: string, servers, nats: object = {}) {
  const settings = { url: [servers].flat().map(({ url }) => url), node, expose: ['all'], ...nats };
  appendFileSync(join(world.home, 'config.yaml'), `\nnats: ${JSON.stringify(settings)}\n`);
  return world;
}

/** A world whose hub has joined, and exposes all its agents unless `nats` says otherwise. */
export async function newNode(node: string, servers, nats: object = {}, config = '') {
  const world = configure(newWorld(config), node, servers, nats);
  await world.json(['hub', 'start']);
  return world;
}

export async function laptopAndBuild(forBuild: object = {}, config = '') {
  const server = await startNats(own);
  const laptop = await newNode('laptop', server, {}, config);
  return { server, laptop, build: await newNode('build', server, forBuild, config) };
}

export const hubStatus = (world) => httpCall({ home: new Home(world.home) }, 'GET', '/api/hub');

/** No event tells of the connection, so this asks until the node's status passes the check. */
export function nodeStatus(world, wanted: (status) => unknown) {
  return vi.waitUntil(async () => wanted((await hubStatus(world)).nats), { timeout: 100_000 });
}

export const knows = (world, ...names: string[]) =>
  nodeStatus(world, ({ nodes }) => names.every((name) => nodes.some((one) => one.name === name && one.online)));

export const ended = async (world, { id }) => (await world.hub()).task(id, { wait: true });
