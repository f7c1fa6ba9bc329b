import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { BridgeSpec } from '../../bridges/spec.js';
import { LONGEST_TIMER_MS } from '../../parsing/duration.js';
import { duration } from '../flags.js';
import { printErr } from '../output.js';

export function define(command: Command): void {
  command
    .description('answer the JSON files in <dir>/claude_inbox, into <dir>/claude_outbox')
    .argument('<dir>', 'the folder; it is made if need be', folder)
    .option('--zmq <endpoint>', 'also be a ZeroMQ broker for workers, such as tcp://127.0.0.1:5555')
    .option(
      '--poll <duration>',
      'also look this often, for a folder that reports no changes (NFS, a VM share)',
      interval,
    )
    .option('--line-escalations', 'push messages for the person to LINE')
    .action(async (dir: string, flags: Omit<BridgeSpec, 'dir'>) => {
      const { startBridge } = await import('../../bridges/bridge.js');
      try {
        await (await startBridge({ ...flags, dir }, printErr)).ended;
      } finally {
        // Once a fault has been told. A service call or a half-written file must not hold up the end.
        setImmediate(() => process.exit());
      }
    });
}

function folder(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('Expected a folder, such as ".".');
  return resolve(text);
}

function interval(text: string): number {
  const ms = duration(text);
  if (ms === 0) throw new InvalidArgumentError('Expected more than 0.');
  return Math.min(ms, LONGEST_TIMER_MS);
}
