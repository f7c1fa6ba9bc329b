import { defineConfig } from 'vitest/config';

export default defineConfig({
  define: { SYNAPSE_VERSION: '"test"' },
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['**/node_modules/**'],
    // Deadlines for a hang, not measures of speed: a real CLI can take 15 s to start on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});
