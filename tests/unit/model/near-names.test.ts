import { expect, it } from 'vitest';
import { nearNames } from '../../../src/model/near-names.js';

const names = ['engineer', 'gemini', 'codex', 'claude-2', 'claude', 'レビュー係', 'a'];

it.each([
  ['enginer', ['engineer']],
  ['ＧＥＭＮＩＩ', ['gemini']],
  ['cladue', ['claude']],
  ['claud', ['claude', 'claude-2']],
  ['レビュ係', ['レビュー係']],
  ['b', []],
  ['', []],
  ['postgres', []],
])('finds what %j may mean', (wanted, near) => expect(nearNames(wanted, names)).toEqual(near));

it('gives at most three, each once, best first', () => {
  expect(nearNames('worker', ['worker-10', 'worker-1', 'workers', 'workers', 'worker-2'])).toEqual([
    'workers',
    'worker-1',
    'worker-2',
  ]);
});
