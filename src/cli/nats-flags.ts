import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { HubFlags } from '../model/config.js';
import type { NodeStatus } from '../model/nodes.js';
import { collect } from './flags.js';

export interface NatsFlags {
  nats?: string[];
  node?: string;
  expose?: string[];
  natsCreds?: string;
  natsCa?: string;
  takeName?: true;
}

export function withNatsFlags(command: Command): Command {
  return command
    .option('--nats <url>', 'join other hubs through these NATS servers (repeatable)', collect)
    .option('--node <name>', "this hub's name among them")
    .option('--expose <target>', 'let other nodes reach these agents; <target>@<node> for one (repeatable)', collect)
    .option('--nats-creds <file>', 'a NATS credentials file, or an NKey seed')
    .option('--nats-ca <file>', "the authority of the NATS servers' certificates")
    .option('--take-name', 'take the node name from a hub that is gone');
}

export function natsOf({ nats, node, expose, natsCreds, natsCa }: NatsFlags): HubFlags {
  const given = {
    ...(nats && { url: nats }),
    ...(node !== undefined && { node }),
    ...(expose && { expose }),
    ...(natsCreds && { creds_file: resolve(natsCreds) }),
    ...(natsCa && { ca_file: resolve(natsCa) }),
  };
  return Object.keys(given).length > 0 ? { nats: given } : {};
}

export function describeNode({ node, servers, connected, fault, unsent, nodes }: NodeStatus): string {
  const others = nodes.map(
    ({ name, online, agents }) => `${name} (${online ? 'online' : 'offline'}, agents: ${agents})`,
  );
  return [
    `It is the node ${node}, ${connected ? 'on' : 'cut off from'} NATS at ${servers.join(', ')}.`,
    ...(fault ? [`${fault} It works locally, and keeps trying. Batches of mail that wait: ${unsent}.`] : []),
    others.length > 0 ? `Other nodes: ${others.join(', ')}.` : 'It has heard of no other node yet.',
  ].join('\n');
}
