import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Launch } from '../../../terminal/pty.js';

const DEPTH = 6;
const NAME = /^name:\s*["']?([\w-]+)/m;

/** The skills that are installed now: the administrator's, the user's with Codex's own, and the project's. */
export function skillNames({ env, cwd }: Launch): string[] {
  const home = env.HOME || homedir();
  const roots = ['/etc/codex', env.CODEX_HOME || join(home, '.codex'), join(home, '.agents')];
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    roots.push(join(folder, '.agents'), join(folder, '.codex'));
  }
  return roots.flatMap((root) => skillsIn(join(root, 'skills'), DEPTH));
}

function skillsIn(folder: string, depth: number): string[] {
  try {
    const entries = readdirSync(folder);
    if (entries.includes('SKILL.md')) {
      return [NAME.exec(readFileSync(join(folder, 'SKILL.md'), 'utf8'))?.[1] ?? basename(folder)];
    }
    return depth > 0 ? entries.flatMap((entry) => skillsIn(join(folder, entry), depth - 1)) : [];
  } catch {
    // No folder, or one that Codex cannot read either.
    return [];
  }
}
