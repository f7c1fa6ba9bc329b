import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../system/shell-quote.js';

/** Writes a `synapse` command for an agent that has none on its PATH, and returns its folder. */
export function writeShim(runDir: string, synapseCommand: string[]): string {
  const folder = join(runDir, 'bin');
  const script = `#!/bin/sh\nexec ${synapseCommand.map(shellQuote).join(' ')} "$@"\n`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'synapse'), script, { mode: 0o700 });
  return folder;
}
