import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';

/** A folder with these files, removed when the test ends. */
export function scratch(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(tmpdir(), 'synapse-settings-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Matches a thrown SynapseError. */
export function refusal(code: string, part: string): unknown {
  return expect.objectContaining({ code, message: expect.stringContaining(part) });
}
