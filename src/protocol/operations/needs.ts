import { needs } from '../dashboard.js';
import { nothing } from '../fields.js';
import type { Contracts } from './contract.js';

export const NEEDS = {
  needs: {
    input: nothing,
    output: needs,
    access: 'insider',
    httpOnly: true,
    http: [
      {
        route: 'GET /api/needs',
        summary: 'List what waits for the person: prompts, questions, messages, halted threads and dead letters',
      },
    ],
  },
} as const satisfies Contracts;
