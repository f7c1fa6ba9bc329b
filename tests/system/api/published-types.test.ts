import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../support/base-world.js';

test("the library's types compile where none of the bundled packages is installed", () => {
  const cwd = mkdtempSync(join(tmpdir(), 'synapse-types-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const tsc = (...args) => {
    const { status, stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), args, { cwd, encoding: 'utf8' });
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  };
  // A quick build emits no types.
  tsc('--project', ROOT, '--emitDeclarationOnly', '--noCheck', '--outDir', join(cwd, 'types'));
  cpSync(join(ROOT, 'package.json'), join(cwd, 'package.json'));
  tsc('--noEmit', '--strict', '--module', 'nodenext', 'types/index.d.ts');
});
