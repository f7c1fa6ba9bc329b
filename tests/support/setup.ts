// Runs before each test file.
import { afterAll, afterEach } from 'vitest';
import { takeOpenWaits } from './waits.js';

afterEach(({ task }) => {
  // The open waits of a concurrent test that has passed are those of its neighbours.
  if (task.result?.state === 'fail') task.result.errors.push(...takeOpenWaits());
  else if (!task.concurrent) takeOpenWaits();
});

afterAll(() => void takeOpenWaits());
