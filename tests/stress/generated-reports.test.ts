import { expect, test } from 'vitest';
import { verifyReport } from '../../dist/index.js';
import { cause } from '../support/reports.js';
import { newWorld } from '../support/world.js';
import { generator, realSources, type Sample } from './report-generator.js';

const SEED = Number(process.env.SEED ?? 317);

function setUp() {
  const { work, home } = newWorld();
  const verify = ({ text, options }: Sample) => verifyReport(text, { ...options, cwd: work, home });
  return { ...generator(realSources(work), SEED), verify };
}

test('each of 1,000 true reports is verified', async () => {
  const { truthful, verify } = setUp();
  for (let count = 0; count < 1000; count++) {
    const sample = truthful();
    const verification = await verify(sample);
    expect(verification.verdict, `${cause(verification)}\n${sample.text}`).toBe('verified');
  }
});

test('none of 1,050 false reports is verified, and none fails for its form alone', async () => {
  const { kinds, untruthful, verify } = setUp();
  expect(kinds).toHaveLength(21);
  for (const kind of kinds)
    for (let count = 0; count < 50; count++) {
      const sample = untruthful(kind);
      const { verdict, layers } = await verify(sample);
      expect(verdict, `${kind}\n${sample.text}`).not.toBe('verified');
      const selfContradicting = kind === 'invented checksum' || kind === 'true evidence beside false data';
      expect(layers.at(-1).name, `${kind}\n${sample.text}`).toBe(selfContradicting ? 'integrity' : 'external');
    }
});
