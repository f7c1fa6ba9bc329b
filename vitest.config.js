import { defineConfig } from 'vitest/config';
import { PROGRAMS_BIN } from './tests/lab/programs.mjs';
import { tally } from './tests/support/tally.js';

/** One project for each folder of tests/ that is a tier. CONTRIBUTING.md says what belongs in which. */
const tier = (name, options) => ({
  extends: true,
  test: { name, include: [`tests/${name}/**/*.test.ts`], ...options },
});

export default defineConfig({
  define: { SYNAPSE_VERSION: '"test"' },
  test: {
    projects: [tier('unit'), tier('hub'), tier('system'), tier('stress')],
    env: { PATH: `${PROGRAMS_BIN}:${process.env.PATH}` },
    // Deadlines for a hang, not measures of speed: a real CLI can take 15 s to start on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    reporters: ['default', tally],
  },
});
