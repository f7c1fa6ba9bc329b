import * as z from 'zod';
import { verification } from '../records.js';
import { taskChecks } from '../requests.js';
import type { Contracts } from './contract.js';

const run = z.object({ command: z.string(), cwd: z.string(), exitCode: z.int() });
const byReceipt = z.object({ receipt: z.string() });

export const VERIFY = {
  /** Verifies a report on the nodes that the checks name. */
  verifyOn: {
    input: z.object({ text: z.string(), checks: taskChecks }),
    output: verification,
    access: { owner: 'have other nodes run checks' },
  },
  /** Records a run that the caller has made, and signs the digest of its report. */
  attest: {
    input: run.extend({ digest: z.hash('sha256') }),
    output: byReceipt,
    access: { owner: 'attest a run outside an agent', orAgent: true },
  },
  attestedRun: {
    input: byReceipt,
    output: run.extend({ by: z.string(), recordedAt: z.string() }),
    access: 'insider',
    httpOnly: true,
    http: [{ route: 'GET /api/receipts/:receipt', summary: 'Get the record of an attested run' }],
  },
} as const satisfies Contracts;
