import * as z from 'zod';
import { SynapseError } from '../../model/errors.js';
import { checkMessageSize } from '../../model/size.js';
import { findAttestedRun, recordAttestedRun } from '../../store/receipts.js';
import { signReceipt } from '../../verify/receipt.js';
import { operation, requireOwner } from '../define.js';
import type { Route } from '../http/routes.js';

const run = z.object({ command: z.string(), cwd: z.string(), exitCode: z.int() });

const attest = operation(run.extend({ digest: z.hash('sha256') }), async ({ hub, sender }, { digest, ...facts }) => {
  if (!sender.agent) requireOwner(sender, 'attest a run outside an agent');
  checkMessageSize(facts.command + facts.cwd, hub.limits.message_bytes);
  const receipt = signReceipt(hub.home, digest);
  const record = { ...facts, receipt, authority: sender.authority, sender: sender.name, recordedAt: Date.now() };
  await hub.store.write(() => recordAttestedRun(hub.store, record));
  return { receipt };
});

const attestedRun = operation(z.object({ receipt: z.string() }), async ({ hub }, { receipt }) => {
  const found = await hub.store.read(() => findAttestedRun(hub.store, receipt));
  if (!found) throw new SynapseError('NOT_FOUND', 'This hub has no record of that receipt.');
  const { sender, command, cwd, exitCode, recordedAt } = found;
  return { by: sender, command, cwd, exitCode, recordedAt: new Date(recordedAt).toISOString() };
});

export const OPERATIONS = { attest };
export const ROUTES: Route[] = [
  {
    method: 'get',
    path: '/api/receipts/:receipt',
    summary: 'Get the record of an attested run',
    response: run.extend({ by: z.string(), recordedAt: z.string() }),
    run: (call, { path }) => attestedRun(call, path),
  },
];
