import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { REPEATABLE } from './scripts/repeatable.mjs';
import { PROGRAMS_BIN } from './tests/lab/programs.mjs';
import { tally } from './tests/support/tally.js';

/** Does for src/ what scripts/build.mjs does, so that tests can load it as it is. */
const asBuilt = {
  name: 'as-built',
  enforce: 'pre',
  transform(code, file) {
    if (/\.(sql|bash|zsh|fish)$/.test(file)) return { code: `export default ${JSON.stringify(code)};`, map: null };
    // The package's files are found from dist/.
    const bundle = JSON.stringify(new URL('dist/index.js', import.meta.url));
    if (file.endsWith('/src/system/home.ts')) return { code: code.replace('import.meta.url', bundle), map: null };
  },
};

/** One project for each folder of tests/ that is a tier. CONTRIBUTING.md says what belongs in which. */
const tier = (name, options) => ({
  plugins: [asBuilt],
  define: { SYNAPSE_VERSION: '"test"', SYNAPSE_REPEATABLE: JSON.stringify(REPEATABLE) },
  test: {
    name,
    include: [`tests/${name}/**/*.test.ts`],
    setupFiles: ['tests/support/setup.ts'],
    env: { PATH: `${PROGRAMS_BIN}:${process.env.PATH}` },
    // Node loads the built library itself, as it does for a user.
    server: { deps: { external: [/(?<!node_modules.*)\/dist\/index\.js$/] } },
    // Deadlines for a hang, not measures of speed: a real CLI can take 15 s to start on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    ...options,
  },
});

// Loading the code takes longer than most files' tests, so a worker loads it once. No file may leave a mock behind.
const sharedModules = { isolate: false };

/** Vitest takes a short file for a quick one, so the manual's examples would start last, and keep one worker alone. */
class ExamplesFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ project, moduleId }) =>
      ['unit', 'hub'].includes(project.name) ? 0 : moduleId.endsWith('/docs/examples.test.ts') ? 1 : 2;
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    projects: [tier('unit', sharedModules), tier('hub', sharedModules), tier('system'), tier('stress')],
    // Set here and not in the projects, where --maxWorkers would not reach it.
    maxWorkers: 2,
    sequence: { sequencer: ExamplesFirst },
    // Without a build, each hub in a test's process would say that the dashboard's files are missing.
    onConsoleLog: (text) => !text.startsWith('serveStatic: root path'),
    reporters: ['default', tally],
  },
});
