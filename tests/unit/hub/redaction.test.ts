import { expect, test } from 'vitest';
import { redactSharedTurn } from '../../../src/hub/state/redaction.js';

const task = {
  reply: 'private',
  result: { said: 'private' },
  error: { code: 'HALLUCINATION', message: 'private' },
  warnings: [{ code: 'SHARED_TURN' }],
  verification: {
    verdict: 'hallucination',
    source: 'agent',
    status: 'private',
    data: { said: 'private' },
    layers: [{ name: 'external', ok: false, message: 'private' }],
  },
};

test.each([{ authority: 'node:laptop/human' }, { authority: 'token:1', token: {} }])(
  '$authority learns how a shared turn ended, and none of its words',
  (outsider) => {
    const seen = redactSharedTurn(outsider, task);
    expect(seen).toMatchObject({ error: { code: 'HALLUCINATION' }, verification: { verdict: 'hallucination' } });
    expect(JSON.stringify(seen)).not.toContain('private');
  },
);
