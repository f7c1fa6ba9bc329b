#!/usr/bin/env node
// The `synapse` command. It is not in dist/, so that a copy which npm could not build says so.
const built = `${__dirname}/../dist/synapse.cjs`;

if (require('node:fs').existsSync(built)) require(built);
else {
  console.error(
    'synapse: This copy was not built: with ignore-scripts, npm builds nothing that it installs from git.\n' +
      'Install a tarball, which needs no script. In a clone: npm run tarball && npm install -g ./synapse-a2a-*.tgz',
  );
  process.exitCode = 1;
}
