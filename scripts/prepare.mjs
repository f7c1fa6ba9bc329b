// npm runs this after `npm ci`, before `npm pack`, and to install from a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// For a global install from git, npm fetches no build tools, and links the clone that it is about to delete.
if (!existsSync('node_modules/esbuild')) {
  if (process.env.npm_config_global === 'true' && process.env.npm_config_install_links !== 'true') {
    console.error('To install Synapse globally from git or from a folder, add --install-links.');
    process.exit(1);
  }
  const flags = ['--global=false', '--prefix=.', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', 2, 2] });
}
await import('./build.mjs');
