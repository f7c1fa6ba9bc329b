// Bundles the command, the hub, the host and the library into dist/. Bundling halves start-up time.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

// --quick leaves the old files in place for processes that still use them, and emits no types.
const quick = process.argv.includes('--quick');
if (!quick) rmSync('dist', { recursive: true, force: true });

await build({
  entryPoints: {
    synapse: 'src/cli/main.ts',
    hub: 'src/daemon/main.ts',
    host: 'src/host/main.ts',
    index: 'src/index.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['better-sqlite3', 'node-pty'],
  loader: { '.sql': 'text' },
  define: { SYNAPSE_VERSION: JSON.stringify(version) },
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __require_from } from 'node:module'; const require = __require_from(import.meta.url);",
  },
  logLevel: 'warning',
});

if (!quick) execFileSync('node_modules/.bin/tsc', ['--emitDeclarationOnly', '--noCheck'], { stdio: 'inherit' });
