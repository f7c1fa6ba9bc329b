// Runs before each test file.
import { afterAll, afterEach } from 'vitest';
import { describeOpenWaits, forgetOpenWaits } from './waits.js';

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') task.result.errors.push(...(await describeOpenWaits()));
  // Some of the waits may be those of a concurrent test's neighbours.
  if (!task.concurrent) forgetOpenWaits();
});

afterAll(() => forgetOpenWaits());
