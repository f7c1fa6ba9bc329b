import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** One word for a POSIX shell. */
export const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** Writes a `synapse` command for an agent that has none on its PATH, and returns its folder. */
export function writeShim(runDir: string, synapseCommand: string[]): string {
  const folder = join(runDir, 'bin');
  const script = `#!/bin/sh\nexec ${synapseCommand.map(quoted).join(' ')} "$@"\n`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'synapse'), script, { mode: 0o700 });
  return folder;
}
