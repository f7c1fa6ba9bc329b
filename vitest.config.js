import { defineConfig } from 'vitest/config';
import { PROGRAMS_BIN } from './tests/lab/programs.mjs';
import { tally } from './tests/support/tally.js';

export default defineConfig({
  define: { SYNAPSE_VERSION: '"test"' },
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['**/node_modules/**'],
    env: { PATH: `${PROGRAMS_BIN}:${process.env.PATH}` },
    // Deadlines for a hang, not measures of speed: a real CLI can take 15 s to start on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    reporters: ['default', tally],
  },
});
